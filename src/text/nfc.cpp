#include <algorithm>
#include <vector>

#include "parts.hpp"
#include "unicode.hpp"

namespace wisdom::text {
namespace {

/// The first byte of U+0300. NFC changes no text whose characters are all below that.
constexpr unsigned char kFirstCombiningByte = 0xCC;

struct ClassedCode {
  char32_t code = 0;
  int order = 0;  ///< Its combining class; 0 for a starter.
};

std::vector<ClassedCode> canonically_decomposed(std::string_view text) {
  std::vector<ClassedCode> codes;
  codes.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const auto parts = decompose(next(text, at));
    for (const auto part : std::span(parts.codes).first(parts.size)) codes.push_back({part, combining_class(part)});
  }
  const auto is_starter = [](const ClassedCode& one) { return one.order == 0; };
  for (auto end = codes.begin(); end != codes.end();) {
    const auto marks = std::find_if_not(end, codes.end(), is_starter);
    end = std::find_if(marks, codes.end(), is_starter);
    if (end - marks > 1) std::ranges::stable_sort(marks, end, {}, &ClassedCode::order);
  }
  return codes;
}

void recompose(std::vector<ClassedCode>& codes) {
  std::size_t kept = 0;
  ClassedCode* starter = nullptr;
  for (const auto one : codes) {
    const bool reaches = starter != nullptr && (starter == &codes[kept - 1] || codes[kept - 1].order < one.order);
    if (const auto both = reaches ? compose(starter->code, one.code) : std::nullopt) {
      starter->code = *both;
      continue;
    }
    if (one.order == 0) starter = &codes[kept];
    codes[kept++] = one;
  }
  codes.resize(kept);
}

std::string to_nfc(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < kFirstCombiningByte; })) {
    return std::string(text);
  }
  auto codes = canonically_decomposed(text);
  recompose(codes);
  std::string result;
  result.reserve(text.size());
  for (const auto& one : codes) append(result, one.code);
  return result;
}

}  // namespace

Normalizer make_nfc(const Section& /*declared*/) { return to_nfc; }

}  // namespace wisdom::text
