#pragma once

#include <span>
#include <string>
#include <vector>

#include "judge.hpp"

namespace wisdom::compare {

struct GatedFigures {
  std::vector<Gated> testable;
  std::vector<std::string> untestable;  ///< For each of the others, why it is.
  std::vector<std::string> notes;
};

/// The samples of each figure that has a threshold, from ok cases.
[[nodiscard]] GatedFigures gated_figures(std::span<const record::Case* const> baselines, const record::Case& result,
                                         const Thresholds& thresholds, bool paired);

}  // namespace wisdom::compare
