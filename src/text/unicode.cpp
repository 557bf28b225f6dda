#include "unicode.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <utf8proc.h>

#include "unicode_exceptions.hpp"
#include "wisdom/core/error.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

utf8proc_int32_t signed_code(char32_t code) { return static_cast<utf8proc_int32_t>(code); }

/// The length of the character at `at`; negative if it isn't UTF-8.
utf8proc_ssize_t decode(std::string_view text, std::size_t at, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                          static_cast<utf8proc_ssize_t>(text.size() - at), &code);
}

unsigned traits_of_category(utf8proc_category_t category) {
  if (category == UTF8PROC_CATEGORY_MN) return kMark | kWord;
  if (category == UTF8PROC_CATEGORY_PC) return kPunctuation | kWord;
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) return kLetter | kWord;
  if (category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_NL) return kNumber | kWord;
  if (category == UTF8PROC_CATEGORY_NO) return kNumber;
  if (category == UTF8PROC_CATEGORY_MC || category == UTF8PROC_CATEGORY_ME) return kWord;
  if (category >= UTF8PROC_CATEGORY_PD && category <= UTF8PROC_CATEGORY_PO) return kPunctuation;
  return category >= UTF8PROC_CATEGORY_CC ? kControl : 0;
}

/// How many bytes at the start of `text`, which is no character, could have begun one; at least 1.
std::size_t broken_size(std::string_view text) {
  std::size_t size = 1;
  utf8proc_int32_t code = 0;
  for (; size < std::min<std::size_t>(text.size(), 3); ++size) {
    const auto completed = std::string(text.substr(0, size + 1)).append("\x80\x80");
    if (decode(completed, 0, code) < 0) break;
  }
  return size;
}

}  // namespace

unsigned traits_of(char32_t code) {
  if (code < 0x80) return traits_of_category(utf8proc_category(signed_code(code)));
  const auto row = std::ranges::lower_bound(kUnicodeExceptions, code, {}, &UnicodeException::last);
  if (row != kUnicodeExceptions.end() && row->first <= code) return row->traits;
  return traits_of_category(utf8proc_category(signed_code(code)));
}

Decomposition decompose(char32_t code) {
  std::array<utf8proc_int32_t, 4> codes{};
  const auto size = utf8proc_decompose_char(signed_code(code), codes.data(), codes.size(), UTF8PROC_DECOMPOSE, nullptr);
  if (codes[0] == signed_code(code) || (traits_of(code) & kInert) != 0) return {{code}, 1};
  Decomposition result{.size = static_cast<std::size_t>(size)};
  std::ranges::copy(codes, result.codes.begin());
  return result;
}

int combining_class(char32_t code) {
  const int order = utf8proc_get_property(signed_code(code))->combining_class;
  return order == 0 || (traits_of(code) & kInert) != 0 ? 0 : order;
}

std::optional<char32_t> compose(char32_t starter, char32_t code) {
  if (code < U'\u0300') return std::nullopt;
  std::array codes{signed_code(starter), signed_code(code)};
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  if (utf8proc_normalize_utf32(codes.data(), codes.size(), options) != 1) return std::nullopt;
  const auto both = static_cast<char32_t>(codes[0]);
  // Some versions of utf8proc let a Hangul syllable swallow U+11A7.
  if (both == starter || (traits_of(both) & kInert) != 0) return std::nullopt;
  return both;
}

void append(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(signed_code(code), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(size));
}

void append_lower_case(std::string& text, char32_t code) {
  append(text, static_cast<char32_t>(utf8proc_tolower(signed_code(code))));
  // The dotted capital I is the one letter whose lower case is two characters.
  if (code == U'\u0130') append(text, U'\u0307');
}

char32_t next_multibyte(std::string_view text, std::size_t& at) {
  utf8proc_int32_t code = 0;
  at += static_cast<std::size_t>(decode(text, at, code));
  return static_cast<char32_t>(code);
}

std::string_view next_cluster(std::string_view text, std::size_t& at) {
  const auto start = at;
  auto last = next(text, at);
  utf8proc_int32_t state = 0;
  for (auto end = at; end < text.size(); at = end) {
    const auto code = next(text, end);
    const bool plain = last < 0x80 && code < 0x80 && last != '\r';
    if (plain || utf8proc_grapheme_break_stateful(signed_code(last), signed_code(code), &state)) break;
    last = code;
  }
  return text.substr(start, at - start);
}

char32_t previous(std::string_view text, std::size_t& at) {
  --at;
  while (is_continuation(text[at])) --at;
  auto start = at;
  return next(text, start);
}

std::string_view trim_end(std::string_view text) {
  for (auto at = text.size(); at > 0 && is_space(previous(text, at));) text = text.substr(0, at);
  return text;
}

std::size_t skip_spaces(std::string_view text, std::size_t at) {
  for (auto end = at; end < text.size() && is_space(next(text, end));) at = end;
  return at;
}

void require_utf8(std::string_view text) {
  if (const auto at = find_invalid_utf8(text)) {
    throw Error(Fault::input, "cannot tokenize a text", fmt::format("its byte {} is not UTF-8", *at + 1),
                "Convert the text to UTF-8.");
  }
}

std::string replace_invalid_utf8(std::string_view text) {
  std::string result;
  while (const auto at = find_invalid_utf8(text)) {
    result.append(text.substr(0, *at)).append("\uFFFD");
    text.remove_prefix(*at + broken_size(text.substr(*at)));
  }
  result += text;
  return result;
}

}  // namespace wisdom::text
