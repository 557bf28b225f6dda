#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/record/run.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::record {

/// What a value is: nanoseconds, tokens a second, tokens, points out of 100, a share of 1, or a place from 1.
enum class Scale { time, rate, length, points, share, rank };

/// A figure that stands beside the latency of some cases: of generation, or a score against references.
struct Metric {
  std::string_view key;  ///< In records, exports and flags.
  std::string_view name;
  Scale scale = Scale::time;
  std::string_view meaning;

  [[nodiscard]] bool is_score() const { return scale >= Scale::points; }
  /// Its unit in a sheet's column, or none for a bare number.
  [[nodiscard]] Unit unit() const;
  /// "61.2 ms", "93.8%"
  [[nodiscard]] std::string text(double value) const;
};

/// In the order in which they are shown.
[[nodiscard]] std::span<const Metric> metrics();

struct Reading {
  const Metric* metric = nullptr;
  stats::Estimate estimate;  ///< A score or a length is the same in every process, and has no interval.
};

/// Those that the case has, in the order of `metrics`.
[[nodiscard]] std::vector<Reading> readings(const Case& result);

[[nodiscard]] std::optional<stats::Estimate> find_reading(std::span<const Reading> all, const Metric& metric);

}  // namespace wisdom::record
