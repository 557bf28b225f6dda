#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/metrics/metric.hpp"

namespace wisdom::metrics {

struct SentenceSummary {
  std::optional<stats::Estimate> latency;
  std::map<std::string, double> parts, generation;
};

/// Over every timed call of the model, so that a batch counts once.
struct Calls {
  std::size_t count = 0;
  double median = 0;  ///< Also of calls that are too few for `p50`.
};

/// All that is ever shown about a case's samples, so that no two reports disagree. Times are in nanoseconds.
struct Summary {
  std::map<const Metric*, stats::Estimate> figures;   ///< Those that the case has, in the table's order.
  std::map<protocol::Stage, stats::Estimate> stages;  ///< The stages among them.
  record::Steps<stats::Estimate> steps;
  std::optional<stats::Estimate> probe;
  std::vector<SentenceSummary> sentences;
  std::optional<Calls> calls;
  std::string cache;
  std::vector<std::string> warnings;

  [[nodiscard]] std::optional<stats::Estimate> of(const Metric& metric) const;
};

[[nodiscard]] Summary summarize(const record::Case& result);

/// What was found, not what was asked: "warm", "cold", "not warm", "not cold" or "unverified".
[[nodiscard]] std::string cache_state(const record::Case& result);

/// How a warning of a wide spread ends. Not every command has that flag.
inline constexpr std::string_view kAdviceOnSpread = " More --processes narrow the interval.";

}  // namespace wisdom::metrics
