#pragma once

#include "wisdom/core/units.hpp"

/// Fixed work that is near enough to a small encoder's to slow with the same neighbours.
namespace wisdom::system {

/// Any change to the work takes a new one, since readings of two versions don't compare.
inline constexpr int kYardstickVersion = 1;

/// It takes AVX2 and FMA.
[[nodiscard]] bool has_yardstick();

/// The time of one of its layers, on average over about `effort`.
[[nodiscard]] Duration read_yardstick(int threads, Duration effort);

}  // namespace wisdom::system
