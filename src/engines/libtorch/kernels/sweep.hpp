#pragma once

#include "tiles.hpp"

namespace wisdom::libtorch::kernels {

/// Rows times some panels of a packed matrix.
struct Sweep {
  const float* rows = nullptr;
  std::int64_t row_count = 0, row_stride = 0;
  const Line* panels = nullptr;
  std::int64_t panel_count = 0, panel_stride = 0, steps = 0;
};

/// Calls `finish(row, panel, sums)` for each pair. All rows pass over a few panels while those are in the cache, and
/// their tiles share the fetching of the next few, which hides the memory's time behind the arithmetic.
void sweep(const Tiles& tiles, const Sweep& job, const auto& finish) {
  constexpr std::int64_t kLinesAheadOfOneTile = 16;
  const auto row_tiles = blocks(job.row_count, tiles.most_rows);
  const auto most_panels = tiles.most_panels[blocks(job.row_count, row_tiles) - 1];
  std::array<Line, std::size_t{kMostTileRows} * kMostTilePanels> sums;
  Tile tile{.row_stride = job.row_stride,
            .panel_stride = job.panel_stride,
            .steps = job.steps,
            .pace = blocks(sizeof(Line), row_tiles),
            .sums = sums.data()};
  // Both rows and panels are cut evenly, so that no tile is much narrower than the others.
  for (std::int64_t groups = blocks(job.panel_count, most_panels), first_panel = 0; groups > 0; --groups) {
    const auto panels = blocks(job.panel_count - first_panel, groups);
    tile.panels = job.panels + first_panel * job.panel_stride;
    tile.ahead = std::bit_cast<std::uintptr_t>(tile.panels) +
                 sizeof(Line) * (row_tiles == 1 ? kLinesAheadOfOneTile : panels * job.panel_stride);
    for (std::int64_t left = row_tiles, first_row = 0; left > 0; --left, tile.ahead += tile.pace * job.steps) {
      const auto rows = (job.row_count - first_row) / left;
      tile.rows = job.rows + first_row * job.row_stride;
      tiles.sum[rows - 1][panels - 1](tile);
      for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t panel = 0; panel < panels; ++panel)
          finish(first_row + row, first_panel + panel, sums[row * kMostTilePanels + panel]);
      }
      first_row += rows;
    }
    first_panel += panels;
  }
}

}  // namespace wisdom::libtorch::kernels
