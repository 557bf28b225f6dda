#pragma once

#include "wisdom/metrics/metric.hpp"

/// Of two cases whose n-th processes took turns: the logarithm of one's figure over the other's, for each pair.
namespace wisdom::metrics {

/// Of each process's timed passes.
enum class Passes { all, first_half, second_half };

/// From each process's own figure. It leaves out a pair in which one lacks that.
[[nodiscard]] stats::Values log_ratios(const Metric& metric, const record::Case& before, const record::Case& after);

/// The median of the ratios of calls that were made next to each other, which met the same machine.
/// Empty unless both have as many calls in each process.
[[nodiscard]] stats::Values call_by_call(const record::Sentence& before, const record::Sentence& after,
                                         Passes passes = Passes::all);

/// The mean of that over the inputs, so that a slowdown of a few of them shows. Empty unless both have as many inputs.
[[nodiscard]] stats::Values call_by_call(const record::Case& before, const record::Case& after,
                                         Passes passes = Passes::all);

/// Call by call where that can be done, and else as `log_ratios`.
[[nodiscard]] stats::Values closest_log_ratios(const Metric& metric, const record::Case& before,
                                               const record::Case& after);

}  // namespace wisdom::metrics
