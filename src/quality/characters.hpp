#pragma once

#include <string>
#include <string_view>

/// Text as Python's `str` has it, since scores are defined by programs in Python.
namespace wisdom::quality {

/// A stray byte becomes U+FFFD.
[[nodiscard]] std::u32string code_points(std::string_view text);

/// With the sigma that ends a word, and the dot of "İ".
[[nodiscard]] std::u32string lower_case(std::u32string_view text);

/// Whether it is Han, kana or Hangul.
[[nodiscard]] bool is_cjk(char32_t code);

}  // namespace wisdom::quality
