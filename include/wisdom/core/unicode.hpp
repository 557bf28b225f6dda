#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace wisdom {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

[[nodiscard]] constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// The offset of the first byte that isn't UTF-8.
[[nodiscard]] std::optional<std::size_t> find_invalid_utf8(std::string_view text);

/// Whether composing it (NFC) would change it, as for Hangul or accents typed as separate parts.
[[nodiscard]] bool is_decomposed(std::string_view text);

/// As Python's `isspace`.
[[nodiscard]] bool is_space(char32_t code);

/// Takes the first line off `rest`, and gives it without its LF.
std::string_view take_line(std::string_view& rest);

/// Without the white space at its ends, as Python's `strip` leaves it. Only the ends are read.
[[nodiscard]] std::string_view trim(std::string_view text);

/// `from` is not empty.
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Character by character, so a final sigma is like any other.
[[nodiscard]] std::string lower(std::string_view text);

/// One line that is safe to show: control characters, changes of direction and stray bytes are spelt out, as "\x1b".
[[nodiscard]] std::string printable(std::string_view text);
/// The same for each line.
[[nodiscard]] std::string printable_lines(std::string_view text);

/// With a backslash in whatever a CI system would obey in its log: "::" at a line's start, "##[" and the like anywhere.
[[nodiscard]] std::string inert_in_logs(std::string_view text);

/// Quoted for a POSIX shell, where it needs that.
[[nodiscard]] std::string shell_word(std::string_view text);

/// Terminal columns: two for a Korean syllable, none for a combining mark.
[[nodiscard]] std::size_t display_width(std::string_view text);
/// At most `width` columns, ending in "…" if anything was left out.
[[nodiscard]] std::string clip(std::string_view text, std::size_t width);

}  // namespace wisdom
