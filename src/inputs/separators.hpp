#pragma once

#include <string_view>
#include <vector>

#include "rows.hpp"

namespace wisdom::inputs {

/// About as much of a file's start decides its separator.
inline constexpr std::size_t kSampleBytes = 200'000;

/// A file's first rows, as one separator cuts them.
struct Sample {
  char separator = kNoSeparator;
  std::vector<Row> rows;     ///< Those that hold something.
  std::size_t width = 1;     ///< The commonest.
  std::size_t agreeing = 0;  ///< How many rows have that width.
};

/// A sample for each of `separators`, or for the one that the file declares. The likeliest is first: the one that cuts
/// the most rows into the same number of cells. A tie keeps their order.
[[nodiscard]] std::vector<Sample> sniff_separators(const TextFile& file, std::string_view separators);

}  // namespace wisdom::inputs
