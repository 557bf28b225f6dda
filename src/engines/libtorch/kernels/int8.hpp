#pragma once

#include "panel.hpp"

/// Dynamic int8. Each output's weights have one scale, and each row of inputs gets a scale and a zero of its own as it
/// arrives, so that an answer doesn't depend on its batch. A word holds four inputs, and a lane their four weights.
namespace wisdom::libtorch::kernels {

inline constexpr std::int64_t kInputsInWord = 4;
/// AVX2 adds two products in 16 bits, which 2 × 255 × 64 still fits.
inline constexpr float kLargestWeight = 64;
/// After a panel's words stand a line of scales and one of the weights' sums; after a row's, its scale and its zero.
inline constexpr std::int64_t kTrailer = 2;

[[nodiscard]] constexpr std::int64_t steps_in_panel(std::int64_t inputs, Packing packing) {
  return blocks(inputs, packing == Packing::fp32 ? 1 : packing == Packing::int8 ? kInputsInWord : 2);
}

[[nodiscard]] constexpr std::int64_t lines_in_panel(std::int64_t inputs, Packing packing) {
  return steps_in_panel(inputs, packing) + (packing == Packing::int8 ? kTrailer : 0);
}

inline void quantize_panel(const Line* weights, std::int64_t inputs, Line* panel) {
  const auto words = blocks(inputs, kInputsInWord);
  for (const auto half : {&Line::low, &Line::high}) {
    auto most = all(1e-30F);
    Floats broken{};  // NaN where a weight isn't finite.
    for (std::int64_t input = 0; input < inputs; ++input) {
      most = larger(magnitude(weights[input].*half), most);
      broken += weights[input].*half * 0;
    }
    const auto factor = kLargestWeight / most;
    Ints total{}, word{};
    for (std::int64_t input = 0; input < inputs; ++input) {
      const auto weight = nearest(weights[input].*half * factor);
      const auto place = static_cast<int>(input % kInputsInWord);
      total += weight;
      word = (place == 0 ? Ints{} : word) | (weight & 0xFF) << 8 * place;
      panel[input / kInputsInWord].*half = std::bit_cast<Floats>(word);
    }
    panel[words].*half = most / kLargestWeight + broken;
    panel[words + 1].*half = std::bit_cast<Floats>(total);
  }
}

/// `words` has room for a further lane's worth of bytes, which the trailer then covers.
inline void quantize_row(const float* row, std::int64_t inputs, float* words) {
  using Bytes [[gnu::vector_size(32)]] = std::uint8_t;
  Floats above{}, below{}, broken{};
  for (std::int64_t at = 0; at < inputs; at += kLanes) {
    const auto values = load(row + at, inputs - at);
    above = larger(values, above);
    below = larger(-values, below);
    broken += values * 0;
  }
  // A step is spare at each end, since the zero and a value may round apart.
  const float scale = std::max(largest(above) + largest(below), 1e-30F) / 253;
  const auto zero = nearest(all(largest(below) / scale)) + 1;
  for (std::int64_t at = 0; at < inputs; at += kLanes) {
    const auto wide = std::bit_cast<Bytes>(nearest(load(row + at, inputs - at) * (1 / scale)) + zero);
    const auto bytes = __builtin_shufflevector(wide, wide, 0, 4, 8, 12, 16, 20, 24, 28);
    std::memcpy(words + at / kInputsInWord, &bytes, sizeof bytes);
  }
  auto* trailer = words + blocks(inputs, kInputsInWord);
  trailer[0] = scale + sum(broken);
  trailer[1] = static_cast<float>(zero[0]);
}

[[nodiscard]] inline Line dequantize(const Line& sums, const float* row_trailer, const Line* panel_trailer) {
  const auto restore = [&](Floats Line::* half) {
    const auto offset = static_cast<std::int32_t>(row_trailer[1]) * std::bit_cast<Ints>(panel_trailer[1].*half);
    return as_floats(std::bit_cast<Ints>(sums.*half) - offset) * (panel_trailer[0].*half * row_trailer[0]);
  };
  return {restore(&Line::low), restore(&Line::high)};
}

}  // namespace wisdom::libtorch::kernels
