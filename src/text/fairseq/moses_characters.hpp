#pragma once

#include <string_view>

// Characters as sacremoses classifies them: by lists from an old Unicode, in which Han and Hangul aren't letters.
namespace wisdom::text::moses {

/// The bits of `classes_of`.
inline constexpr unsigned kLetter = 1;
inline constexpr unsigned kDigit = 2;
inline constexpr unsigned kNumber = 4;  ///< Digits, fractions and the like.
inline constexpr unsigned kLowerCase = 8;
inline constexpr unsigned kCurrency = 16;
inline constexpr unsigned kIndicSign = 32;  ///< A virama or nukta: a letter when tokenising, but not on the way back.
inline constexpr unsigned kKorean = 64, kChinese = 128, kJapanese = 256;  ///< Letters in that language alone.

[[nodiscard]] unsigned classes_of(char32_t code);

/// The bits of the scripts that `language` adds to the letters.
[[nodiscard]] unsigned scripts_of(std::string_view language);

/// Whether it is in a block whose words are written without spaces between them.
[[nodiscard]] bool is_cjk(char32_t code);

}  // namespace wisdom::text::moses
