#pragma once

#include <array>
#include <vector>

#include "lanes.hpp"

/// Rows times one panel of a packed matrix.
namespace wisdom::libtorch::kernels {

inline constexpr std::int64_t kPanelWidth = 2 * kLanes;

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

/// Each step of a row is a word of four bytes, and meets one line of the panel.
struct Sweep {
  const float* rows = nullptr;
  std::int64_t count = 0, stride = 0;
  const Line* panel = nullptr;
  std::int64_t steps = 0;
};

struct FloatSteps {
  /// Their twelve sums, a line and a word fill AVX2's registers.
  static constexpr int kMostRows = 6;

  static Floats step(Floats sums, const float* word, Floats weights) { return sums + *word * weights; }
};

/// The sums of `kRows` rows stay in registers. Each step also asks for `pace` more of the bytes at `ahead`.
template <class Steps, int kRows>
[[gnu::noinline]] void tile(const Sweep& job, std::uintptr_t ahead, std::int64_t pace, Line* sums) {
  if constexpr (kRows > 1) {
    if (job.count < kRows) return tile<Steps, kRows - 1>(job, ahead, pace, sums);
  }
  std::array<Floats, kRows> low{}, high{};
#pragma GCC unroll 4
  for (std::int64_t step = 0; step < job.steps; ++step, ahead += pace) {
    __builtin_prefetch(std::bit_cast<const void*>(ahead), 0, 2);
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) {
      const auto* word = job.rows + row * job.stride + step;
      low[row] = Steps::step(low[row], word, job.panel[step].low);
      high[row] = Steps::step(high[row], word, job.panel[step].high);
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < kRows; ++row) sums[row] = {low[row], high[row]};
}

/// Calls `finish(row, sums)` for each row. The tiles share the fetching of the next panel, which hides the memory's
/// time behind the arithmetic.
template <class Steps>
void sweep(const Sweep& job, const auto& finish) {
  constexpr std::int64_t kLinesAheadOfOneTile = 32;
  const auto tiles = blocks(job.count, Steps::kMostRows);
  const auto pace = blocks(sizeof(Line), tiles);
  auto ahead =
      std::bit_cast<std::uintptr_t>(job.panel) + sizeof(Line) * (tiles == 1 ? kLinesAheadOfOneTile : job.steps);
  std::array<Line, Steps::kMostRows> sums;
  auto part = job;
  for (std::int64_t left = tiles, first = 0; left > 0; --left, first += part.count, ahead += pace * job.steps) {
    part.rows = job.rows + first * job.stride;
    part.count = (job.count - first) / left;
    tile<Steps, Steps::kMostRows>(part, ahead, pace, sums.data());
    for (std::int64_t row = 0; row < part.count; ++row) finish(first + row, sums[row]);
  }
}

}  // namespace wisdom::libtorch::kernels
