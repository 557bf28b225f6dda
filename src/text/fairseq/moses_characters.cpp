#include "moses_characters.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <utf8proc.h>

#include "moses_exceptions.hpp"

namespace wisdom::text::moses {
namespace {

/// make_moses_exceptions.py has the same rule.
unsigned classes_by_category(char32_t code) {
  if (code > 0xFFFF) return 0;
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  if (category == UTF8PROC_CATEGORY_LL) return kLetter | kLowerCase;
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) return kLetter;
  if (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC) return kLetter;
  if (category == UTF8PROC_CATEGORY_ND) return kDigit | kNumber;
  if (category == UTF8PROC_CATEGORY_NL) return kLetter | kNumber;
  if (category == UTF8PROC_CATEGORY_NO) return kNumber;
  return category == UTF8PROC_CATEGORY_SC ? kCurrency : 0;
}

}  // namespace

unsigned classes_of(char32_t code) {
  if (code >= kExceptions.front().first) {
    const auto row = std::ranges::lower_bound(kExceptions, code, {}, &Exception::last);
    if (row != kExceptions.end() && row->first <= code) return row->classes;
  }
  return classes_by_category(code);
}

unsigned scripts_of(std::string_view language) {
  if (language == "ko") return kKorean;
  if (language == "zh") return kChinese;
  if (language == "ja") return kJapanese;
  return language == "cjk" ? kKorean | kChinese | kJapanese : 0;
}

bool is_cjk(char32_t code) {
  // clang-format off
  static constexpr std::array<std::pair<char32_t, char32_t>, 11> kBlocks{{
      {0x1100, 0x11FF}, {0x2E80, 0xA4CF}, {0xA840, 0xA87F}, {0xAC00, 0xD7AF}, {0xF900, 0xFAFF}, {0xFE30, 0xFE4F},
      {0xFF65, 0xFFDC}, {0x17000, 0x18AFF}, {0x1B000, 0x1B12F}, {0x1B170, 0x1B2FF}, {0x20000, 0x2FFFF}}};
  // clang-format on
  return std::ranges::any_of(kBlocks, [&](const auto& block) { return code >= block.first && code <= block.second; });
}

}  // namespace wisdom::text::moses
