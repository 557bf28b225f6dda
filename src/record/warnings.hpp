#pragma once

#include "wisdom/record/summary.hpp"

namespace wisdom::record {

/// Reasons to doubt the figures, each with its cause.
[[nodiscard]] std::vector<std::string> find_warnings(const Case& result, const Summary& summary);

/// The share of the model's files in the page cache, for the process furthest from what `--cache` asked,
/// if that is too far.
[[nodiscard]] std::optional<double> stray_resident_share(const Case& result);

}  // namespace wisdom::record
