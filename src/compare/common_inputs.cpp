#include "common_inputs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wisdom::compare {
namespace {

using record::Case;
using BatchTexts = std::vector<std::pair<std::string_view, std::string_view>>;

constexpr std::size_t kMostNamedInputs = 3;

/// Where each batch begins. One that comes twice counts once.
std::map<BatchTexts, std::size_t> batches_of(const Case& result) {
  std::map<BatchTexts, std::size_t> batches;
  const auto size = static_cast<std::size_t>(result.settings.batch);
  const auto& sentences = result.sentences;
  for (std::size_t first = 0; first < sentences.size(); first += size) {
    BatchTexts texts;
    // A short last batch is filled from the start, and is marked so that it matches only its like.
    if (first + size > sentences.size()) texts.emplace_back();
    for (auto member = first; member < first + size; ++member) {
      const auto& sentence = sentences[member % sentences.size()];
      texts.emplace_back(sentence.text, sentence.pair     ? std::string_view(*sentence.pair)
                                        : sentence.digest ? std::string_view(*sentence.digest)
                                                          : "");
    }
    batches.emplace(std::move(texts), first);
  }
  return batches;
}

/// Without the figures that are of all its inputs together.
Case with_batches(const Case& whole, std::span<const std::size_t> firsts) {
  auto part = whole;
  part.sentences.clear();
  for (const auto first : firsts) {
    const auto end = std::min(first + static_cast<std::size_t>(whole.settings.batch), whole.sentences.size());
    for (auto member = first; member < end; ++member) part.sentences.push_back(whole.sentences[member]);
  }
  if (part.sentences.size() == whole.sentences.size()) return part;
  part.scores.clear();
  for (auto& process : part.processes) process.elapsed = process.cpu_time = std::nullopt;
  return part;
}

void name_the_rest(const Case& whole, const Case& part, std::string_view side, std::vector<std::string>& notes) {
  std::set<std::string> kept;
  for (const auto& sentence : part.sentences) kept.insert(input_text(sentence));
  std::vector<std::string> names;
  std::size_t count = 0;
  for (const auto& sentence : whole.sentences) {
    if (!kept.contains(input_text(sentence)) && ++count <= kMostNamedInputs)
      names.push_back(fmt::format("\"{}\"", input_text(sentence, 40)));
  }
  if (count > names.size()) names.push_back(fmt::format("and {} more", count - names.size()));
  if (count > 0) notes.push_back(fmt::format("left out of {}: {}", side, fmt::join(names, ", ")));
}

}  // namespace

CommonInputs common_inputs(std::span<const Case* const> baselines, const Case& result) {
  const auto alike = [&](const Case* baseline) {
    return std::ranges::equal(baseline->sentences, result.sentences, record::same_input);
  };
  if (std::ranges::all_of(baselines, alike)) return {};
  std::vector sides(baselines.begin(), baselines.end());
  sides.push_back(&result);
  std::vector<std::map<BatchTexts, std::size_t>> batches(sides.size());
  std::ranges::transform(sides, batches.begin(), [](const Case* side) { return batches_of(*side); });
  std::map<std::size_t, const BatchTexts*> shared;  // In the new case's order.
  for (const auto& [texts, first] : batches.back()) {
    if (std::ranges::all_of(batches, [&, &wanted = texts](const auto& own) { return own.contains(wanted); }))
      shared[first] = &texts;
  }
  if (shared.empty()) {
    return {.notes = {fmt::format("no {} is in all the runs, so the times are of different work",
                                  result.settings.batch > 1 ? "batch" : "input")}};
  }
  CommonInputs common;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    std::vector<std::size_t> firsts;
    firsts.reserve(shared.size());
    for (const auto& [first, texts] : shared) firsts.push_back(batches[side].at(*texts));
    common.cases.push_back(with_batches(*sides[side], firsts));
  }
  common.notes = {fmt::format("the times are those of the {} that both have",
                              counted(common.cases.back().sentences.size(), "input"))};
  name_the_rest(*baselines.back(), common.cases[baselines.size() - 1], "the baseline", common.notes);
  name_the_rest(result, common.cases.back(), "the new run", common.notes);
  return common;
}

}  // namespace wisdom::compare
