#pragma once

#include "wisdom/compare/comparison.hpp"

namespace wisdom::compare {

/// What the profiles of two sides that took turns give for the times that grew past their thresholds. Where they were
/// taken and give nothing, a note says why.
[[nodiscard]] std::vector<Cause> find_causes(const record::Case& before, const record::Case& after,
                                             std::span<const Change> changes, std::vector<std::string>& notes);

}  // namespace wisdom::compare
