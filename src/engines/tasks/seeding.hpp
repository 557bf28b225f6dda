#pragma once

#include <cstdint>

namespace wisdom::engines {

/// SplitMix64's value for a counter from 1. The Python back ends compute the same, so that their answers compare.
[[nodiscard]] constexpr std::uint64_t split_mix(std::uint64_t counter) {
  auto z = counter * 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31U);
}

}  // namespace wisdom::engines
