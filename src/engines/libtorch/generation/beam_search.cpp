#include "generation/beam_search.hpp"

#include <algorithm>
#include <functional>

namespace wisdom::libtorch {

BeamSearch::BeamSearch(std::size_t sentences, SearchLimits limits) : limits_(limits), steps_(1), best_(sentences) {
  steps_[0].reserve(sentences);
  for (std::size_t sentence = 0; sentence < sentences; ++sentence)
    steps_[0].push_back({sentence, sentence, limits.end});
}

void BeamSearch::advance(std::span<const float> log_probabilities) {
  const auto rows = hypotheses();
  const auto vocabulary = log_probabilities.size() / rows.size();
  std::vector<Hypothesis> next;
  std::vector<Hypothesis> candidates;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    gather(row, log_probabilities.subspan(row * vocabulary, vocabulary), candidates);
    if (row + 1 < rows.size() && rows[row + 1].sentence == rows[row].sentence) continue;
    choose(candidates, next);
    candidates.clear();
  }
  steps_.push_back(std::move(next));
}

/// Keeps the sentence's best continuations so far, best first: twice the beam, since half of them may end it.
/// Nearly every token fails the one comparison with the worst that is kept, as does NaN.
void BeamSearch::gather(std::size_t row, std::span<const float> log_probabilities,
                        std::vector<Hypothesis>& candidates) const {
  const auto length = steps_.size();
  const auto wanted = 2 * limits_.beam;
  const auto so_far = hypotheses()[row].score;
  const bool must_end = length == limits_.most_tokens;
  const std::size_t end = limits_.end, padding = limits_.padding;
  const std::size_t stop = must_end ? end + 1 : log_probabilities.size();
  auto worst = candidates.size() < wanted ? -std::numeric_limits<float>::infinity() : candidates.back().score;
  for (std::size_t token = must_end ? end : 0; token < stop; ++token) {
    const auto score = log_probabilities[token] + so_far;
    if (!(score > worst)) [[likely]] {
      continue;
    }
    if (token == padding || (token == end && length < limits_.fewest_tokens)) continue;
    candidates.insert(std::ranges::upper_bound(candidates, score, std::greater(), &Hypothesis::score),
                      {hypotheses()[row].sentence, row, static_cast<std::int32_t>(token), score});
    if (candidates.size() > wanted) candidates.pop_back();
    if (candidates.size() == wanted) worst = candidates.back().score;
  }
}

void BeamSearch::choose(std::span<const Hypothesis> candidates, std::vector<Hypothesis>& next) {
  const auto length = steps_.size();
  const auto first = next.size();
  for (std::size_t rank = 0; rank < candidates.size(); ++rank) {
    const auto& candidate = candidates[rank];
    if (candidate.token != limits_.end) {
      if (next.size() - first < limits_.beam) next.push_back(candidate);
    } else if (rank < limits_.beam) {
      auto& ending = best_[candidate.sentence];
      const auto score = candidate.score / static_cast<float>(length);
      if (score > ending.score) ending = {ending.finished, score, length - 1, candidate.parent};
      // fairseq stops here even if a live beam could still win.
      if (++ending.finished == limits_.beam) {
        next.resize(first);
        return;
      }
    }
  }
}

std::vector<std::int32_t> BeamSearch::best(std::size_t sentence) const {
  const auto& ending = best_[sentence];
  if (ending.finished == 0) return {};
  std::vector<std::int32_t> tokens(ending.step + 1, limits_.end);
  for (auto step = ending.step, row = ending.row; step > 0; --step) {
    tokens[step - 1] = steps_[step][row].token;
    row = steps_[step][row].parent;
  }
  return tokens;
}

}  // namespace wisdom::libtorch
