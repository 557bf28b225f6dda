#pragma once

#include <array>
#include <cstdint>

#include "panel.hpp"

/// The innermost loop of a product, for each instruction set.
namespace wisdom::libtorch::kernels {

/// No more rows than the first cache has ways, since rows can share a set.
inline constexpr int kMostTileRows = 8;
inline constexpr int kMostTilePanels = 4;

/// A few rows times a few panels. A step takes one line of each panel, and of each row the inputs that go with it.
struct Tile {
  const float* rows = nullptr;
  std::int64_t row_stride = 0;
  const Line* panels = nullptr;
  std::int64_t panel_stride = 0, steps = 0;
  /// Each step asks the memory for this address, and for the same place in the following panels, and moves it on.
  std::uintptr_t ahead = 0;
  std::int64_t pace = 0;
  Line* sums = nullptr;  ///< [rows, kMostTilePanels]
};

/// Every shape adds the same terms in the same order, so an answer depends neither on its batch nor on the processor.
struct Tiles {
  int most_rows = 0;
  std::array<int, kMostTileRows> most_panels{};                                         ///< By rows less one.
  std::array<std::array<void (*)(const Tile&), kMostTilePanels>, kMostTileRows> sum{};  ///< And by panels less one.
};

[[nodiscard]] const Tiles& avx2_tiles(Packing packing);
[[nodiscard]] const Tiles& avx512_tiles(Packing packing, bool vnni);
/// The fastest that this processor runs.
[[nodiscard]] const Tiles& tiles_for(Packing packing);

}  // namespace wisdom::libtorch::kernels
