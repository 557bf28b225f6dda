#pragma once

#include <string>
#include <utility>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::inputs {

inline constexpr std::size_t kLargestFileBytes = 100'000'000;
inline constexpr std::size_t kLongestLineBytes = 1'000'000;
inline constexpr std::size_t kMostLines = 1'000'000;

/// The lines of a file that hold something, and where they stand in it.
struct NumberedLines {
  std::vector<std::string> texts;
  std::vector<std::size_t> numbers;  ///< From 1.
  std::size_t total = 0;             ///< Blank ones included.
};

/// See `read_lines`.
[[nodiscard]] NumberedLines read_numbered_lines(const fs::path& path);

/// The lines of a UTF-8 file that hold something, without the white space at their ends. There is at least one.
/// Throws `Fault::input`.
[[nodiscard]] std::vector<std::string> read_lines(const fs::path& path);

/// The same, where each line is two texts with a tab between.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> read_pairs(const fs::path& path);

}  // namespace wisdom::inputs
