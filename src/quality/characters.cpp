#include "characters.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <utf8proc.h>

namespace wisdom::quality {
namespace {

const utf8proc_property_t& property_of(char32_t code) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(code));
}

bool ignores_case(char32_t code) {
  constexpr std::array kCategories{UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME, UTF8PROC_CATEGORY_CF,
                                   UTF8PROC_CATEGORY_LM, UTF8PROC_CATEGORY_SK};
  constexpr std::u32string_view kWithinWords = U"'.:\u00B7\u0387\u2018\u2019\u2024\u2027";
  return std::ranges::count(kCategories, property_of(code).category) > 0 || std::ranges::count(kWithinWords, code) > 0;
}

bool starts_cased(const auto& codes) {
  const auto first = std::ranges::find_if_not(codes, ignores_case);
  if (first == codes.end()) return false;
  const auto category = property_of(*first).category;
  return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_LT;
}

}  // namespace

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    codes += length > 0 ? static_cast<char32_t>(code) : U'\uFFFD';
    text.remove_prefix(length > 0 ? static_cast<std::size_t>(length) : 1);
  }
  return codes;
}

std::u32string lower_case(std::u32string_view text) {
  std::u32string lowered;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == U'İ') {
      lowered += U"i\u0307";
    } else if (text[at] == U'Σ' && starts_cased(text.substr(0, at) | std::views::reverse) &&
               !starts_cased(text.substr(at + 1))) {
      lowered += U'ς';
    } else {
      lowered += static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(text[at])));
    }
  }
  return lowered;
}

bool is_cjk(char32_t code) {
  constexpr auto kBlocks = std::to_array<std::pair<char32_t, char32_t>>(
      {{0x1100, 0x11FF}, {0x3040, 0x318F}, {0x3400, 0x9FFF}, {0xAC00, 0xD7FF}, {0xF900, 0xFAFF}, {0x20000, 0x3FFFF}});
  return std::ranges::any_of(kBlocks, [&](const auto& block) { return code >= block.first && code <= block.second; });
}

}  // namespace wisdom::quality
