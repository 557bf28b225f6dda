#include "wisdom/quality/overlap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "characters.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::quality {
namespace {

using Text = std::u32string;
using TextView = std::u32string_view;

constexpr std::size_t kWordOrders = 4;
constexpr std::size_t kCharacterOrders = 6;
constexpr double kRecallWeight = 4;  // The square of chrF's beta.

/// Of the n-grams of one length.
struct Counts {
  double output = 0;
  double reference = 0;
  double shared = 0;
};

Text prepared(std::string_view text, Casing casing) {
  return casing == Casing::lower ? lower_case(code_points(text)) : code_points(text);
}

std::string signature(Casing casing, std::string_view settings) {
  return fmt::format("nrefs:1|case:{}|{}|version:2.6.0", casing == Casing::lower ? "lc" : "mixed", settings);
}

Text replaced(TextView text, TextView from, TextView to) {
  Text result;
  for (auto at = text.find(from); at != TextView::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

/// Puts spaces around one member of each pair of neighbours that `fits`. As with a regular expression, pairs never
/// overlap, which shows in a run of full stops.
Text set_apart(TextView text, std::size_t member, bool (*fits)(char32_t, char32_t)) {
  Text result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at + 1 == text.size() || !fits(text[at], text[at + 1])) {
      result += text[at];
      continue;
    }
    const auto first = text[at++];
    result += member == 0 ? Text{U' ', first, U' ', text[at]} : Text{first, U' ', text[at], U' '};
  }
  return result;
}

bool is_digit(char32_t code) { return code >= U'0' && code <= U'9'; }
bool is_stop(char32_t code) { return code == U'.' || code == U','; }

/// The tokens of NIST's mteval-v13a.
std::vector<Text> words_13a(Text text) {
  constexpr TextView kSymbols = U"!\"#$%&()*+/:;<=>?@[\\]^_`{|}~";
  constexpr auto kReplacements = std::to_array<std::pair<TextView, TextView>>(
      {{U"<skipped>", U""}, {U"-\n", U""}, {U"&quot;", U"\""}, {U"&amp;", U"&"}, {U"&lt;", U"<"}, {U"&gt;", U">"}});
  while (!text.empty() && is_space(text.back())) text.pop_back();
  for (const auto& [from, to] : kReplacements) text = replaced(text, from, to);
  Text spaced = U" ";
  for (const auto code : text) spaced += kSymbols.find(code) == TextView::npos ? Text{code} : Text{U' ', code, U' '};
  spaced += U' ';
  spaced = set_apart(spaced, 1, [](char32_t one, char32_t next) { return !is_digit(one) && is_stop(next); });
  spaced = set_apart(spaced, 0, [](char32_t one, char32_t next) { return is_stop(one) && !is_digit(next); });
  spaced = set_apart(spaced, 1, [](char32_t one, char32_t next) { return is_digit(one) && next == U'-'; });
  std::vector<Text> words(1);
  for (const auto code : spaced) {
    if (!is_space(code)) {
      words.back() += code;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  words.pop_back();
  return words;
}

/// For words or characters. An n-gram is shared as often as the side with fewer of it has it.
template <class Items>
void count(const Items& output, const Items& reference, std::size_t order, Counts& counts) {
  using Gram = std::span<const typename Items::value_type>;
  const auto before = [](Gram one, Gram other) { return std::ranges::lexicographical_compare(one, other); };
  const auto sorted_grams = [&](Gram items) {
    std::vector<Gram> grams;
    grams.reserve(items.size());
    for (std::size_t at = 0; at + order <= items.size(); ++at) grams.push_back(items.subspan(at, order));
    std::ranges::sort(grams, before);
    return grams;
  };
  const auto ours = sorted_grams(output);
  const auto theirs = sorted_grams(reference);
  std::vector<Gram> shared;
  std::ranges::set_intersection(ours, theirs, std::back_inserter(shared), before);
  counts.output += static_cast<double>(ours.size());
  counts.reference += static_cast<double>(theirs.size());
  counts.shared += static_cast<double>(shared.size());
}

}  // namespace

Overlap bleu(std::span<const Segment> segments, Casing casing) {
  std::array<Counts, kWordOrders> orders{};
  for (const auto& segment : segments) {
    const auto output = words_13a(prepared(segment.output, casing));
    const auto reference = words_13a(prepared(segment.reference, casing));
    for (std::size_t order = 1; auto& counts : orders) count(output, reference, order++, counts);
  }
  Overlap overlap{.signature = signature(casing, "eff:no|tok:13a|smooth:exp")};
  const auto& words = orders.front();
  if (words.shared == 0 || orders.back().output == 0) return overlap;
  double logarithm = std::min(1 - words.reference / words.output, 0.0);  // The penalty for brevity.
  for (double smoothed = 1; const auto& counts : orders) {
    if (counts.shared == 0) smoothed /= 2;
    logarithm += std::log((counts.shared > 0 ? counts.shared : smoothed) / counts.output) / kWordOrders;
  }
  overlap.score = 100 * std::exp(logarithm);
  return overlap;
}

Overlap chrf(std::span<const Segment> segments, Casing casing) {
  std::array<Counts, kCharacterOrders> orders{};
  for (const auto& segment : segments) {
    auto output = prepared(segment.output, casing);
    auto reference = prepared(segment.reference, casing);
    std::erase_if(output, is_space);
    std::erase_if(reference, is_space);
    // An output isn't blamed for n-grams that are longer than its reference.
    for (std::size_t order = 1; order <= std::min(kCharacterOrders, reference.size()); ++order)
      count(output, reference, order, orders[order - 1]);
  }
  double precision = 0;
  double recall = 0;
  double used = 0;
  for (const auto& counts : orders) {
    if (counts.output == 0) continue;
    precision += counts.shared / counts.output;
    recall += counts.shared / counts.reference;
    ++used;
  }
  Overlap overlap{.signature = signature(casing, "eff:yes|nc:6|nw:0|space:no")};
  if (precision > 0)
    overlap.score = 100 * (1 + kRecallWeight) * precision * recall / (kRecallWeight * precision + recall) / used;
  return overlap;
}

}  // namespace wisdom::quality
