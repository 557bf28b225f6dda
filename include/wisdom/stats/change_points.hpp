#pragma once

#include "wisdom/stats/estimate.hpp"

namespace wisdom::stats {

/// A level must hold for so many values, so one or two odd ones are no change.
inline constexpr std::size_t kShortestLevel = 3;

/// A series as levels with steps between them, or as one level that turns into a slope.
struct Course {
  Values fitted;                          ///< One for each value.
  std::vector<std::size_t> steps;         ///< The first value of each later level.
  std::optional<std::size_t> slope_from;  ///< The last value before the slope.
};

/// How much one value differs from the next by chance, as the deviation of one. A few steps or odd values don't move
/// it.
[[nodiscard]] double usual_noise(const Values& values);

/// Of at least one value. If they all have one level, it gives a step or a slope with probability `alpha`.
/// Their noise is taken to be at least `least_noise`, which is above zero.
[[nodiscard]] Course find_course(const Values& values, double alpha, double least_noise);

}  // namespace wisdom::stats
