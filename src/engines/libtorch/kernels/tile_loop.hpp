#pragma once

#include <cstring>
#include <utility>

#include "tiles.hpp"

/// The tiles, written once. A file that is compiled for one instruction set describes it as an `Isa`:
///
///     Vector, Words    a register of floats, and of unsigned integers
///     most_rows(packing), most_panels(rows)    the shapes whose sums fit in the registers
///     all(word)        four bytes in every lane
///     from_fp16(first)
///     byte_products(inputs, weights)    in each lane, the sum of four products of an unsigned and a signed byte
///     kVnni            whether one instruction adds those
///
/// Nothing here may call a function that isn't inlined, since the linker could give that copy to another file.
namespace wisdom::libtorch::kernels {

/// The weights of the `part`th register of a line's outputs, for its first or second input.
template <class Isa, Packing kPacking>
[[gnu::always_inline]] inline auto weights_in(const Line* line, int part, int input) {
  typename Isa::Vector weights;
  const auto* bytes = reinterpret_cast<const std::byte*>(line);
  if constexpr (kPacking == Packing::fp16)
    return Isa::from_fp16(bytes + (input * sizeof(Line) + part * sizeof weights) / 2);
  // To read a line twice is cheaper than to keep it in registers.
  if (kPacking == Packing::bf16 && input == 1) asm("" : "+r"(bytes));
  std::memcpy(&weights, bytes + part * sizeof weights, sizeof weights);
  if constexpr (kPacking != Packing::bf16) return weights;
  const auto words = __builtin_bit_cast(typename Isa::Words, weights);
  return __builtin_bit_cast(typename Isa::Vector, input == 0 ? words << 16U : words & 0xFFFF0000U);
}

/// Where the weights take instructions of their own, the compiler would reorder these, and run out of registers.
template <class Isa, Packing kPacking, class Vector>
[[gnu::always_inline]] inline Vector add(Vector sums, Vector inputs, Vector weights) {
  if constexpr (kPacking == Packing::fp32) {
    sums += inputs * weights;
  } else if constexpr (kPacking != Packing::int8) {  // NOLINT(bugprone-branch-clone): it doesn't read instructions.
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
  } else if constexpr (Isa::kVnni) {
    asm volatile("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
  } else {
    asm volatile("vpaddd %1, %0, %0" : "+v"(sums) : "v"(Isa::byte_products(inputs, weights)));
  }
  return sums;
}

// NOLINTBEGIN(modernize-avoid-c-arrays)
template <class Isa, Packing kPacking, int kRows, int kPanels>
void sum_tile(const Tile& job) {
  using Vector = typename Isa::Vector;
  constexpr int kParts = sizeof(Line) / sizeof(Vector);
  constexpr int kColumns = kPanels * kParts;
  constexpr int kWords = kPacking == Packing::bf16 || kPacking == Packing::fp16 ? 2 : 1;
  Vector sums[kRows][kColumns] = {};
  auto ahead = job.ahead;
#pragma GCC unroll 2
  for (std::int64_t step = 0; step < job.steps; ++step, ahead += job.pace) {
#pragma GCC unroll 4
    for (int panel = 0; panel < kPanels; ++panel)
      __builtin_prefetch(__builtin_bit_cast(const Line*, ahead) + panel * job.panel_stride, 0, 2);
#pragma GCC unroll 2
    for (int word = 0; word < kWords; ++word) {
      Vector weights[kColumns];
#pragma GCC unroll 8
      for (int at = 0; at < kColumns; ++at)
        weights[at] = weights_in<Isa, kPacking>(job.panels + at / kParts * job.panel_stride + step, at % kParts, word);
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) {
        const Vector inputs = Isa::all(job.rows + row * job.row_stride + step * kWords + word);
#pragma GCC unroll 8
        for (int at = 0; at < kColumns; ++at) sums[row][at] = add<Isa, kPacking>(sums[row][at], inputs, weights[at]);
      }
    }
  }
  auto* results = reinterpret_cast<Vector*>(job.sums);
#pragma GCC unroll 8
  for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 8
    for (int at = 0; at < kColumns; ++at) results[row * kMostTilePanels * kParts + at] = sums[row][at];
  }
}
// NOLINTEND(modernize-avoid-c-arrays)

template <class Isa, Packing kPacking>
constexpr Tiles make_tiles() {
  Tiles tiles{.most_rows = Isa::most_rows(kPacking)};
  const auto list = [&]<int kRows, int kPanels>() {
    if constexpr (kRows <= Isa::most_rows(kPacking) && kPanels <= Isa::most_panels(kRows)) {
      tiles.most_panels[kRows - 1] = kPanels;
      tiles.sum[kRows - 1][kPanels - 1] = sum_tile<Isa, kPacking, kRows, kPanels>;
    }
  };
  [&]<int... kShapes>(std::integer_sequence<int, kShapes...>) {
    (list.template operator()<kShapes / kMostTilePanels + 1, kShapes % kMostTilePanels + 1>(), ...);
  }(std::make_integer_sequence<int, kMostTileRows * kMostTilePanels>());
  return tiles;
}

template <class Isa>
const Tiles& tiles_of(Packing packing) {
  static constexpr Tiles kFp32 = make_tiles<Isa, Packing::fp32>(), kBf16 = make_tiles<Isa, Packing::bf16>(),
                         kFp16 = make_tiles<Isa, Packing::fp16>(), kInt8 = make_tiles<Isa, Packing::int8>();
  return packing == Packing::fp32 ? kFp32 : packing == Packing::bf16 ? kBf16 : packing == Packing::fp16 ? kFp16 : kInt8;
}

}  // namespace wisdom::libtorch::kernels
