#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sides.hpp"

/// What users would feel, though no gated figure shows it.
namespace wisdom::compare {

struct Guarded {
  std::vector<Judged> suspects;  ///< The regressions, and those that are in doubt only for drift or for their suite.
  metrics::Metrics unsettled;
  std::vector<std::string> notes;
};

/// Judges the guarded figures that have no threshold, and that belong to none of the `changes` that is a regression.
[[nodiscard]] Guarded judge_guards(const Sides& sides, const Thresholds& thresholds, std::span<const Change> changes);

/// A note on the inputs that are clearly slower than they were, and by much more than the others are.
[[nodiscard]] std::optional<std::string> inputs_that_slowed(const Sides& sides, const Thresholds& thresholds);

}  // namespace wisdom::compare
