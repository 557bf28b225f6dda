#pragma once

#include <array>
#include <vector>

#include "kernels.hpp"
#include "lanes.hpp"

/// One panel of a packed matrix.
namespace wisdom::libtorch::kernels {

static_assert(kPanelWidth == 2 * kLanes);

/// One value for each output of a panel: a cache line.
struct alignas(64) Line {
  Floats low, high;
};

[[nodiscard]] inline Line load_line(const float* first, std::int64_t count) {
  return {load(first, count), count > kLanes ? load(first + kLanes, count - kLanes) : Floats{}};
}

inline void store_line(const Line& line, float* first, std::int64_t count) {
  store(line.low, first, count);
  if (count > kLanes) store(line.high, first + kLanes, count - kLanes);
}

[[nodiscard]] inline float* as_values(Line* lines) { return reinterpret_cast<float*>(lines); }

/// A thread's own memory, which only ever grows.
[[nodiscard]] inline Line* at_least(std::vector<Line>& lines, std::int64_t count) {
  if (std::ssize(lines) < count) lines.resize(static_cast<std::size_t>(count));
  return lines.data();
}

/// Fills a panel from the weights of up to 16 outputs, which `row(output)` points at.
void transpose_into(Line* panel, std::int64_t inputs, std::int64_t outputs, const auto& row) {
  for (std::int64_t first = 0; first < inputs; first += kLanes) {
    for (const std::int64_t half : {0, 1}) {
      std::array<Floats, kLanes> block{};
      for (auto output = half * kLanes; output < std::min(outputs, (half + 1) * kLanes); ++output) {
        block[output % kLanes] = load(row(output) + first, inputs - first);
      }
      // Three perfect shuffles transpose eight rows of eight.
      for (int round = 0; round < 3; ++round) {
        const auto before = block;
#pragma GCC unroll 4
        for (std::size_t at = 0; at < 4; ++at) {
          block[2 * at] = __builtin_shufflevector(before[at], before[at + 4], 0, 8, 1, 9, 2, 10, 3, 11);
          block[2 * at + 1] = __builtin_shufflevector(before[at], before[at + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
      }
      for (auto input = first; input < std::min(inputs, first + kLanes); ++input) {
        (half == 0 ? panel[input].low : panel[input].high) = block[input - first];
      }
    }
  }
}

}  // namespace wisdom::libtorch::kernels
