#include "wisdom/core/unicode.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <fmt/format.h>
#include <utf8proc.h>

namespace wisdom {
namespace {

struct Character {
  std::int32_t code = -1;  // -1 for a stray byte.
  std::string_view bytes;
};

const utf8proc_uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Character take(std::string_view& text) {
  Character character;
  const auto length = utf8proc_iterate(unsigned_bytes(text), std::ssize(text), &character.code);
  character.bytes = text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1);
  text.remove_prefix(character.bytes.size());
  return character;
}

bool is_blank(const Character& character) {
  return character.code >= 0 && is_space(static_cast<char32_t>(character.code));
}

bool moves_the_cursor(std::int32_t code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_CC || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

std::size_t width_of(std::int32_t code) {
  // The vowel and final consonant of a decomposed Korean syllable share the cell of its first consonant.
  const bool joins_syllable = (code >= 0x1160 && code <= 0x11FF) || (code >= 0xD7B0 && code <= 0xD7FF);
  if (code < 0) return 1;
  return joins_syllable ? 0 : static_cast<std::size_t>(utf8proc_charwidth(code));
}

}  // namespace

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  std::int32_t code = 0;
  for (std::size_t at = 0; at < text.size();) {
    // No call for ASCII, since tokenizers check each text while the clock runs.
    const bool ascii = static_cast<unsigned char>(text[at]) < 0x80;
    const auto size = ascii ? 1 : utf8proc_iterate(unsigned_bytes(text) + at, std::ssize(text.substr(at)), &code);
    if (size < 0) return at;
    at += static_cast<std::size_t>(size);
  }
  return std::nullopt;
}

bool is_decomposed(std::string_view text) {
  utf8proc_uint8_t* composed = nullptr;
  const auto length = utf8proc_map(unsigned_bytes(text), std::ssize(text), &composed, UTF8PROC_COMPOSE);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(composed, &std::free);
  return length >= 0 && text != std::string_view(reinterpret_cast<char*>(composed), static_cast<std::size_t>(length));
}

bool is_space(char32_t code) {
  const auto* property = utf8proc_get_property(static_cast<std::int32_t>(code));
  const auto direction = property->bidi_class;
  return property->category == UTF8PROC_CATEGORY_ZS || direction == UTF8PROC_BIDI_CLASS_WS ||
         direction == UTF8PROC_BIDI_CLASS_B || direction == UTF8PROC_BIDI_CLASS_S;
}

std::string_view take_line(std::string_view& rest) {
  const auto line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

std::string_view trim(std::string_view text) {
  for (auto rest = text; !rest.empty() && is_blank(take(rest));) text = rest;
  while (!text.empty()) {
    auto start = text.size() - 1;
    while (start > 0 && is_continuation(text[start])) --start;
    auto last = text.substr(start);
    if (!is_blank(take(last)) || !last.empty()) break;
    text = text.substr(0, start);
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string lower(std::string_view text) {
  constexpr std::int32_t kDottedI = 0x130;
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = take(text);
    if (code == kDottedI) {
      result += "i\u0307";
    } else if (code < 0) {
      result += bytes;
    } else {
      std::array<utf8proc_uint8_t, 4> encoded{};
      result.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(utf8proc_tolower(code), encoded.data()));
    }
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = take(text);
    if (code >= 0 && !moves_the_cursor(code)) {
      result += bytes;
    } else if (code == '\n' || code == '\t') {
      result += code == '\n' ? "\\n" : "\\t";
    } else if (code < 0x80) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else {
      result += fmt::format("\\u{:04x}", code);
    }
  }
  return result;
}

std::string printable_lines(std::string_view text) {
  std::string result;
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    result += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return result + printable(text);
}

std::string inert_in_logs(std::string_view text) {
  std::string inert;
  inert.reserve(text.size());
  for (auto rest = text; !rest.empty();) {
    const auto end = std::min(rest.find('\n'), rest.size() - 1) + 1;
    std::string line(rest.substr(0, end));
    rest.remove_prefix(end);
    if (trim(line).starts_with("::")) line.insert(line.find("::"), "\\");
    for (const std::string_view command : {"##[", "##vso[", "##teamcity["}) {
      for (auto at = line.find(command); at != std::string::npos; at = line.find(command, at))
        line.insert(at + command.size() - 1, "\\");
    }
    inert += line;
  }
  return inert;
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return c >= 128 || std::isalnum(c) != 0 || std::strchr("%+,-./:=@_", c) != nullptr;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + '\'';
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += width_of(take(text).code);
  return width;
}

std::string clip(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string result;
  for (std::size_t used = 1;;) {
    const auto [code, bytes] = take(text);
    used += width_of(code);
    if (used > width) return result + "…";
    result += bytes;
  }
}

}  // namespace wisdom
