#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "piece.hpp"

namespace wisdom::text {

struct Merge {
  double rank = 0;      ///< The lowest goes first.
  std::int32_t id = 0;  ///< Of the two joined.
};

using FindMerge = std::function<std::optional<Merge>(const Piece& left, const Piece& right)>;

/// Byte-pair encoding: joins the best-ranked neighbours, leftmost first, until none can be joined. In O(n log n).
/// The pieces' texts follow one another in one string, and none is empty.
void merge_pieces(std::vector<Piece>& pieces, const FindMerge& find);

}  // namespace wisdom::text
