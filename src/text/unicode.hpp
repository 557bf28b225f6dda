#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "wisdom/core/unicode.hpp"

// Unicode as Hugging Face's `tokenizers` sees it. Text must be valid UTF-8, except for the last two functions.
namespace wisdom::text {

/// The bits of `traits_of`.
inline constexpr unsigned kControl = 1;      ///< Categories Cc, Cf and Co.
inline constexpr unsigned kPunctuation = 2;  ///< Categories P*.
inline constexpr unsigned kMark = 4;         ///< Category Mn.
inline constexpr unsigned kWord = 8;         ///< What `\w` matches.
inline constexpr unsigned kInert = 16;       ///< Too new for its NFD, which neither splits nor moves it.
inline constexpr unsigned kLetter = 32;      ///< What `\p{L}` matches.
inline constexpr unsigned kNumber = 64;      ///< What `\p{N}` matches.

[[nodiscard]] unsigned traits_of(char32_t code);

[[nodiscard]] constexpr bool is_space(char32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
         code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

/// A character's canonical decomposition.
struct Decomposition {
  std::array<char32_t, 4> codes{};
  std::size_t size = 0;
};

[[nodiscard]] Decomposition decompose(char32_t code);
[[nodiscard]] int combining_class(char32_t code);
/// The character that NFC makes of a starter and what follows it.
[[nodiscard]] std::optional<char32_t> compose(char32_t starter, char32_t code);

void append(std::string& text, char32_t code);
/// By the full mapping, with no regard for context: a final sigma gets no form of its own.
void append_lower_case(std::string& text, char32_t code);

[[nodiscard]] char32_t next_multibyte(std::string_view text, std::size_t& at);

/// The character that starts at `at`, which moves past it.
[[nodiscard]] inline char32_t next(std::string_view text, std::size_t& at) {
  const auto byte = static_cast<unsigned char>(text[at]);
  if (byte >= 0x80) return next_multibyte(text, at);
  ++at;
  return byte;
}

/// The same as text.
[[nodiscard]] inline std::string_view next_character(std::string_view text, std::size_t& at) {
  const auto start = at++;
  while (at < text.size() && is_continuation(text[at])) ++at;
  return text.substr(start, at - start);
}

/// The grapheme cluster that starts at `at`, which moves past it.
[[nodiscard]] std::string_view next_cluster(std::string_view text, std::size_t& at);

/// The character that ends at `at`, which moves to its start.
[[nodiscard]] char32_t previous(std::string_view text, std::size_t& at);

[[nodiscard]] std::string_view trim_end(std::string_view text);
/// The first position from `at` on that isn't white space.
[[nodiscard]] std::size_t skip_spaces(std::string_view text, std::size_t at);

/// Throws `Fault::input`.
void require_utf8(std::string_view text);
/// One U+FFFD for each stray byte, and for each start of a character that breaks off.
[[nodiscard]] std::string replace_invalid_utf8(std::string_view text);

}  // namespace wisdom::text
