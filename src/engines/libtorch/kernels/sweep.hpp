#pragma once

#include <array>
#include <cstdlib>
#include <string_view>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "panel.hpp"

/// Rows times one panel of a packed matrix.
namespace wisdom::libtorch::kernels {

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

/// Enough to keep two multipliers busy, and no more than the first cache has ways, since rows can share a set.
inline constexpr int kMostWideRows = 8;

#ifdef __AVX2__

/// LibTorch's own variable holds these kernels to AVX2 too.
[[nodiscard]] inline bool has_wide_lanes() {
  static const bool wide = [] {
    const char* asked = std::getenv("ATEN_CPU_CAPABILITY");
    return __builtin_cpu_supports("avx512bw") && (asked == nullptr || std::string_view(asked) == "avx512");
  }();
  return wide;
}

/// oneDNN's variable holds them to AVX-512 as it was before VNNI.
[[nodiscard]] inline bool has_vnni() {
  static const bool vnni = [] {
    const char* most = std::getenv("ONEDNN_MAX_CPU_ISA");
    return __builtin_cpu_supports("avx512vnni") && (most == nullptr || std::string_view(most) != "AVX512_CORE");
  }();
  return vnni;
}

/// `tile` for AVX-512, where a line is one register. It adds the same terms in the same order.
template <class Steps, bool kVnni, int kRows = kMostWideRows>
[[gnu::noinline, gnu::target("avx512f,avx512bw")]] void wide_tile(const Sweep& job, std::uintptr_t ahead,
                                                                  std::int64_t pace, Line* sums) {
  using WideFloats [[gnu::vector_size(64)]] = float;
  if constexpr (kRows > 1) {
    if (job.count < kRows) return wide_tile<Steps, kVnni, kRows - 1>(job, ahead, pace, sums);
  }
  std::array<WideFloats, kRows> lines{};
#pragma GCC unroll 2
  for (std::int64_t step = 0; step < job.steps; ++step, ahead += pace) {
    __builtin_prefetch(std::bit_cast<const void*>(ahead), 0, 2);
    const auto weights = _mm512_load_ps(job.panel + step);
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const auto word = _mm512_set1_ps(job.rows[row * job.stride + step]);
      if constexpr (std::is_same_v<Steps, FloatSteps>) {
        lines[row] = _mm512_fmadd_ps(word, weights, lines[row]);
      } else if constexpr (kVnni) {
        // The intrinsic would need VNNI in the target, and the compiler could then use it in the other branches.
        auto line = lines[row];
        asm("vpdpbusd %2, %1, %0" : "+v"(line) : "v"(word), "v"(weights));
        lines[row] = line;
      } else {
        const auto pairs = _mm512_maddubs_epi16(_mm512_castps_si512(word), _mm512_castps_si512(weights));
        lines[row] = _mm512_castsi512_ps(
            _mm512_add_epi32(_mm512_castps_si512(lines[row]), _mm512_madd_epi16(pairs, _mm512_set1_epi16(1))));
      }
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < kRows; ++row) _mm512_store_ps(sums + row, lines[row]);
}

template <class Steps>
[[nodiscard]] auto fastest_wide_tile() {
  constexpr bool kGainsFromVnni = !std::is_same_v<Steps, FloatSteps>;
  return has_vnni() ? wide_tile<Steps, kGainsFromVnni> : wide_tile<Steps, false>;
}

#else

[[nodiscard]] inline bool has_wide_lanes() { return false; }

template <class Steps>
[[nodiscard]] auto fastest_wide_tile() {
  return tile<Steps, Steps::kMostRows>;
}

#endif

/// Calls `finish(row, sums)` for each row. The tiles share the fetching of the next panel, which hides the memory's
/// time behind the arithmetic.
template <class Steps>
void sweep(const Sweep& job, const auto& finish) {
  constexpr std::int64_t kLinesAheadOfOneTile = 32;
  const bool wide = has_wide_lanes();
  const auto sum_tile = wide ? fastest_wide_tile<Steps>() : tile<Steps, Steps::kMostRows>;
  const auto tiles = blocks(job.count, wide ? kMostWideRows : Steps::kMostRows);
  const auto pace = blocks(sizeof(Line), tiles);
  auto ahead =
      std::bit_cast<std::uintptr_t>(job.panel) + sizeof(Line) * (tiles == 1 ? kLinesAheadOfOneTile : job.steps);
  std::array<Line, kMostWideRows> sums;
  auto part = job;
  for (std::int64_t left = tiles, first = 0; left > 0; --left, first += part.count, ahead += pace * job.steps) {
    part.rows = job.rows + first * job.stride;
    part.count = (job.count - first) / left;
    sum_tile(part, ahead, pace, sums.data());
    for (std::int64_t row = 0; row < part.count; ++row) finish(first + row, sums[row]);
  }
}

}  // namespace wisdom::libtorch::kernels
