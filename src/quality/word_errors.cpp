#include "wisdom/quality/word_errors.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include <utf8proc.h>

#include "characters.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::quality {
namespace {

using Words = std::vector<std::u32string>;

/// A space parts words, as does any run of white space; a lone tab or no-break space doesn't.
Words words_of(std::u32string_view text) {
  Words words;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = std::find_if_not(at, text.end(), is_space);
    const auto end = std::find_if(start, text.end(), is_space);
    if (start == end) break;
    if (words.empty() || start - at > 1 || *at == U' ') {
      words.emplace_back(start, end);
    } else {
      words.back().append(at, end);
    }
    at = end;
  }
  return words;
}

std::size_t word_edits(const Words& from, const Words& to) {
  std::vector<std::size_t> edits(to.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const auto& word : from) {
    auto before_both = edits[0]++;
    for (std::size_t at = 0; at < to.size(); ++at) {
      const auto replaced = std::exchange(before_both, edits[at + 1]) + (word == to[at] ? 0 : 1);
      edits[at + 1] = std::min({replaced, edits[at] + 1, edits[at + 1] + 1});
    }
  }
  return edits.back();
}

}  // namespace

std::optional<double> word_error_rate(std::span<const Segment> segments) {
  std::size_t edits = 0;
  std::size_t words = 0;
  for (const auto& [output, reference] : segments) {
    const auto wanted = words_of(code_points(reference));
    edits += word_edits(words_of(code_points(output)), wanted);
    words += wanted.size();
  }
  return words > 0 ? std::optional(static_cast<double>(edits) / static_cast<double>(words)) : std::nullopt;
}

std::string normalized(std::string_view text) {
  auto codes = lower_case(code_points(text));
  std::erase_if(codes,
                [](char32_t code) { return *utf8proc_category_string(static_cast<utf8proc_int32_t>(code)) == 'P'; });
  std::ranges::replace_if(codes, is_space, U' ');
  std::string joined;
  for (const auto& word : words_of(codes)) {
    if (!joined.empty()) joined += ' ';
    for (const auto code : word) {
      std::array<utf8proc_uint8_t, 4> bytes{};
      joined.append(bytes.begin(),
                    bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
    }
  }
  return joined;
}

}  // namespace wisdom::quality
