#pragma once

#include <string>
#include <vector>

#include "sides.hpp"

namespace wisdom::compare {

struct GatedFigures {
  std::vector<Gated> testable;
  std::vector<std::string> untestable;  ///< For each of the others, why it is.
  std::vector<std::string> notes;
};

/// The samples of each figure that has a threshold.
[[nodiscard]] GatedFigures gated_figures(const Sides& sides, const Thresholds& thresholds);

}  // namespace wisdom::compare
