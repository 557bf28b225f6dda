#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "wisdom/engines/tasks/activation.hpp"

/// Arithmetic on eight floats at a time.
namespace wisdom::libtorch::kernels {

using Floats [[gnu::vector_size(32)]] = float;
using Unaligned [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
using Ints [[gnu::vector_size(32)]] = std::int32_t;

inline constexpr std::int64_t kLanes = 8;

[[nodiscard]] constexpr std::int64_t blocks(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

[[nodiscard]] inline Floats all(float value) { return value - Floats{}; }

/// At most `count` floats; `rest` fills the other lanes.
[[nodiscard]] inline Floats load(const float* first, std::int64_t count = kLanes, float rest = 0) {
  if (count >= kLanes) [[likely]]
    return *reinterpret_cast<const Unaligned*>(first);
  auto lanes = all(rest);
  for (int lane = 0; lane < count; ++lane) lanes[lane] = first[lane];
  return lanes;
}

inline void store(Floats lanes, float* first, std::int64_t count = kLanes) {
  if (count >= kLanes) [[likely]] {
    *reinterpret_cast<Unaligned*>(first) = lanes;
  } else {
    const auto values = std::bit_cast<std::array<float, kLanes>>(lanes);
    for (int lane = 0; lane < count; ++lane) first[lane] = values[lane];
  }
}

/// `rest` in all but the first `count` lanes.
[[nodiscard]] inline Floats first_lanes(Floats lanes, std::int64_t count, float rest) {
  return count >= kLanes ? lanes : Ints{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int>(count) ? lanes : all(rest);
}

/// A NaN in `second` comes through, so that a broken model is still noticed.
[[nodiscard]] inline Floats larger(Floats first, Floats second) { return first > second ? first : second; }
[[nodiscard]] inline Floats magnitude(Floats x) { return larger(-x, x); }

[[nodiscard]] inline float sum(Floats x) { return (x[0] + x[4]) + (x[1] + x[5]) + ((x[2] + x[6]) + (x[3] + x[7])); }
[[nodiscard]] inline float largest(Floats x) { return std::max({x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]}); }

/// Below 2²². Adding 1.5 × 2²³ rounds, and leaves the integer in the mantissa.
[[nodiscard]] inline Ints nearest(Floats x) { return std::bit_cast<Ints>(x + 12582912.F) - 0x4B400000; }
[[nodiscard]] inline Floats as_floats(Ints x) { return __builtin_convertvector(x, Floats); }

/// For x ≤ 0. It stops at e⁻⁶⁰, so that no later product meets the slow arithmetic of subnormal numbers.
[[nodiscard]] inline Floats exp(Floats x) {
  x = larger(all(-60), x);
  const auto twos = nearest(x * 1.442695F);  // NOLINT(modernize-use-std-numbers)
  // ln 2 in two parts, of which the first multiplies exactly.
  const auto rest =
      x - as_floats(twos) * 0.693359375F + as_floats(twos) * 2.1219444e-4F;  // NOLINT(modernize-use-std-numbers)
  auto series = rest * (1.F / 5040) + 1.F / 720;
  series = ((series * rest + 1.F / 120) * rest + 1.F / 24) * rest + 1.F / 6;
  series = ((series * rest + 0.5F) * rest + 1) * rest + 1;
  return series * std::bit_cast<Floats>((twos + 127) << 23);
}

[[nodiscard]] inline Floats sigmoid(Floats x) {
  const auto small = exp(-magnitude(x));
  return (x > 0 ? all(1) : small) / (1 + small);
}

/// The normal distribution function, within 7.5e-8: Abramowitz and Stegun, 26.2.17.
[[nodiscard]] inline Floats normal_share(Floats x) {
  const auto t = 1 / (1 + 0.2316419F * magnitude(x));
  const auto series =
      t * (0.31938153F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
  const auto tail = 0.39894228F * exp(-0.5F * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

[[nodiscard]] inline Floats activate(Floats x, engines::Activation activation) {
  switch (activation) {
    case engines::Activation::gelu:
      return x * normal_share(x);
    case engines::Activation::gelu_tanh:
      return x * sigmoid(1.59576912F * x * (1 + 0.044715F * x * x));
    case engines::Activation::relu:
      return larger(Floats{}, x);
    case engines::Activation::silu:
      return x * sigmoid(x);
    case engines::Activation::tanh:
      return 2 * sigmoid(2 * x) - 1;
    case engines::Activation::none:
      break;
  }
  return x;
}

}  // namespace wisdom::libtorch::kernels
