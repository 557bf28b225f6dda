#pragma once

#include <span>

#include "wisdom/metrics/metric.hpp"

/// What the readings of the yardstick say about a case's latency.
namespace wisdom::metrics {

/// Each process's typical reading. Empty unless all have two.
[[nodiscard]] stats::Values yardstick_times(const record::Case& result);

/// Each process's latency in readings, where each call is held against the two around it. Every process of this ok
/// case must have readings.
[[nodiscard]] stats::Values latencies_over_yardstick(const record::Case& result);

/// By what share the latency moved when the yardstick moved by a share, within these ok cases: near 1 for a model that
/// computes, and near 0 for one that waits. Empty where the machine held too steady to tell.
[[nodiscard]] std::optional<double> yardstick_slope(std::span<const record::Case* const> cases);

}  // namespace wisdom::metrics
