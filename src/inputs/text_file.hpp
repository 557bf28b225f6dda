#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::inputs {

inline constexpr std::size_t kLargestFileBytes = 100'000'000;
inline constexpr std::size_t kLongestLineBytes = 1'000'000;
inline constexpr std::size_t kLongestTensorRowBytes = 16'000'000;
inline constexpr std::size_t kMostLines = 1'000'000;

struct TextFile {
  fs::path path;
  std::string text;  ///< UTF-8 without byte-order marks. Every line ends in "\n".
  std::size_t longest_row_bytes = kLongestLineBytes;
  std::vector<std::string> warnings;
};

/// `-` is stdin. A byte-order mark overrules `encoding`. Throws `Fault::input`.
[[nodiscard]] TextFile read_text_file(const fs::path& path, const std::optional<std::string>& encoding,
                                      std::size_t longest_row_bytes = kLongestLineBytes);

/// By its two ends: "[MASK] is [MASK]" is none.
[[nodiscard]] bool is_json_list(std::string_view text);

/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const fs::path& path);
/// Or as TSV.
[[nodiscard]] bool is_named_as_csv(const fs::path& path);

/// For a message.
[[nodiscard]] std::string shown_name(const fs::path& path);
[[nodiscard]] std::string in_quotes(std::string_view text);

[[nodiscard]] Error unusable(const fs::path& path, std::string_view cause, std::string_view advice);

/// Throws `Fault::input` if the content is a workbook, an archive or the like.
void refuse_packed_file(const fs::path& path, std::string_view content);

}  // namespace wisdom::inputs
