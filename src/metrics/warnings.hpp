#pragma once

#include "wisdom/metrics/summary.hpp"

namespace wisdom::metrics {

/// Reasons to doubt the figures, each with its cause.
[[nodiscard]] std::vector<std::string> find_warnings(const record::Case& result, const Summary& summary);

/// The share of the model's files in the page cache, for the process furthest from what `--cache` asked,
/// if that is too far.
[[nodiscard]] std::optional<double> unexpected_resident_share(const record::Case& result);

}  // namespace wisdom::metrics
