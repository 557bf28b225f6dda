#pragma once

#include <string_view>
#include <vector>

#include "unicode.hpp"

namespace wisdom::text {

/// Python counts the four ASCII separators as white space too.
[[nodiscard]] constexpr bool is_python_space(char32_t code) { return is_space(code) || (code >= 0x1C && code <= 0x1F); }

/// As Python's `split()`.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);

/// What stands between ASCII spaces, where that is anything.
[[nodiscard]] std::vector<std::string_view> split_at_spaces(std::string_view text);

}  // namespace wisdom::text
