#pragma once

#include "wisdom/record/metrics.hpp"
#include "wisdom/record/run.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::record {

struct SentenceSummary {
  std::optional<stats::Estimate> latency;
  std::map<std::string, double> parts, generation;
};

/// Over every timed call of the model, so that a batch counts once.
struct Calls {
  std::size_t count = 0;
  double median = 0;
  std::optional<double> p90, p95, p99;
  double items_per_second = 0;
};

/// All that is ever shown about a case's samples, so that no two reports disagree. Times are in nanoseconds.
struct Summary {
  std::map<protocol::Stage, stats::Estimate> stages;
  std::optional<stats::Estimate> load, first_answer, sentence_latency, peak_rss_bytes, probe;
  std::optional<stats::Estimate> peak_device_bytes;
  Steps<stats::Estimate> steps;
  std::vector<SentenceSummary> sentences;
  std::optional<Calls> calls;
  std::vector<Reading> readings;
  std::string cache;
  std::vector<std::string> warnings;
};

[[nodiscard]] Summary summarize(const Case& result);

/// What was found, not what was asked: "warm", "cold", "not warm", "not cold" or "unverified".
[[nodiscard]] std::string cache_state(const Case& result);

/// The latency of each call of the model, in nanoseconds.
[[nodiscard]] stats::Values call_latencies(const Case& result);

/// Without the sentences.
void to_json(Json& json, const Summary& summary);

}  // namespace wisdom::record
