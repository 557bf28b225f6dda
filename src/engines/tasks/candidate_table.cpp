#include "candidate_table.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "seeding.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::engines {
namespace {

Error bad_candidates(const TextSetup& setup, std::string_view cause) {
  return {Fault::model_files, fmt::format("cannot use the candidates in {}", *setup.request.settings.candidates), cause,
          "Shorten or remove such candidates: none is ever cut."};
}

/// Up to `--candidate-count`. They are drawn from the whole vocabulary, since copies of a few would stay in the cache.
void add_generated(const TextSetup& setup, CandidateTable& table) {
  const auto& tokenizer = *setup.tokenizer;
  const auto& [unknown, padding, start, separator, mask] = tokenizer.special();
  std::vector<std::int32_t> ordinary;
  const auto wanted = table.slots * static_cast<std::size_t>(setup.request.settings.candidate_count.value_or(0));
  for (std::int32_t id = 0; table.ids.size() < wanted && std::cmp_less(id, tokenizer.size()); ++id) {
    if (id != unknown && id != padding && id != start && id != separator && id != mask) ordinary.push_back(id);
  }
  for (std::uint64_t counter = 1; table.ids.size() < wanted; ++counter) {
    table.ids.push_back(ordinary.at(split_mix(counter) % std::max<std::size_t>(ordinary.size(), 1)));
  }
}

void warn_of_unknown_tokens(const TextSetup& setup, const std::vector<text::Ids>& tokenized,
                            protocol::ModelInfo& info) {
  const auto has_unknown = [&](const text::Ids& ids) {
    return std::ranges::find(ids, setup.tokenizer->special().unknown) != ids.end();
  };
  const auto first = std::ranges::find_if(tokenized, has_unknown);
  if (first == tokenized.end()) return;
  const auto& example = setup.request.candidates[static_cast<std::size_t>(first - tokenized.begin())];
  info.warnings.push_back(
      fmt::format("{} of {} candidates hold unknown tokens, so their scores mean little; the first is \"{}\"{}.",
                  std::ranges::count_if(tokenized, has_unknown), tokenized.size(), clip(example, 40),
                  is_decomposed(example) ? ", which is in decomposed Unicode (save the file as NFC)" : ""));
}

}  // namespace

std::size_t choose_slots(const TextSetup& setup, const Training& training) {
  const auto& weights = *setup.request.paths.weights;
  const auto trained = training.slots;
  const auto given = setup.request.settings.slots;
  if (trained && (*trained < 1 || (given && given != trained))) {
    throw checkpoint_fault(weights, fmt::format("it was trained with K = {}", *trained),
                           "Leave out --slots, or check the file.");
  }
  if (!trained && !given && training.is_wisdomify) {
    throw checkpoint_fault(weights, "it doesn't say how many mask slots it was trained with",
                           "Give that number, the k of its training config, with --slots.");
  }
  return static_cast<std::size_t>(trained.value_or(given.value_or(0)));
}

CandidateTable tokenize_candidates(const TextSetup& setup, std::size_t slots, protocol::ModelInfo& info) {
  const auto& candidates = setup.request.candidates;
  std::vector<text::Ids> tokenized;
  tokenized.reserve(candidates.size());
  for (const auto& candidate : candidates) tokenized.push_back(setup.tokenizer->pieces(candidate));
  if (slots == 0) {
    slots = std::ranges::max(tokenized, {}, &text::Ids::size).size();
    info.notes.push_back(fmt::format("K is {}, the tokens of the longest candidate; --slots sets another.", slots));
  }
  if (slots + kSpecialTokensAroundSlots >= setup.max_length()) {
    throw bad_candidates(setup, fmt::format("{} slots leave no room for a description in the model's {} positions",
                                            slots, setup.max_length()));
  }
  const auto mask = setup.need(setup.tokenizer->special().mask, "mask");
  CandidateTable table{.slots = slots};
  for (std::size_t index = 0; const auto& ids : tokenized) {
    if (ids.empty() || ids.size() > slots) {
      throw bad_candidates(setup, fmt::format("\"{}\" has {}, but the model has {}", clip(candidates[index], 80),
                                              counted(ids.size(), "token"), counted(slots, "slot")));
    }
    table.ids.insert(table.ids.end(), ids.begin(), ids.end());
    table.ids.resize(++index * slots, mask);
  }
  add_generated(setup, table);
  warn_of_unknown_tokens(setup, tokenized, info);
  return table;
}

}  // namespace wisdom::engines
