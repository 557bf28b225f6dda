#include "generation/greedy_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wisdom::libtorch {
namespace {

constexpr float kNever = -std::numeric_limits<float>::infinity();

/// The first of the largest. Nearly every logit fails the one comparison.
std::int32_t likeliest(std::span<const float> logits) {
  std::size_t best = 0;
  auto most = kNever;
  for (std::size_t token = 0; token < logits.size(); ++token) {
    if (logits[token] <= most) [[likely]] {
      continue;
    }
    if (std::isnan(logits[token])) throw protocol::NotANumber();
    most = logits[best = token];
  }
  return static_cast<std::int32_t>(best);
}

}  // namespace

void GreedySearch::start(std::span<const engines::TokenizedInput> prompts) {
  steps_ = 0;
  live_.clear();
  prompt_lengths_.clear();
  tokens_.resize(prompts.size());
  for (std::size_t sentence = 0; const auto& prompt : prompts) {
    tokens_[sentence] = prompt.encoding.ids;
    prompt_lengths_.push_back(prompt.encoding.ids.size());
    live_.push_back({sentence, sentence});
    ++sentence;
  }
}

bool GreedySearch::is_end(std::int32_t token) const { return std::ranges::count(rules_.ends, token) > 0; }

void GreedySearch::penalize(const text::Ids& tokens, std::span<float> logits) {
  if (const auto penalty = rules_.repetition_penalty; penalty != 1) {
    // Once for a token, however often it came.
    penalized_.clear();
    for (const auto token : tokens)
      penalized_.push_back(logits[token] < 0 ? logits[token] * penalty : logits[token] / penalty);
    for (std::size_t at = 0; at < tokens.size(); ++at) logits[tokens[at]] = penalized_[at];
  }
  const auto size = rules_.no_repeat_ngram_size;
  for (auto first = tokens.begin(); size > 0 && tokens.end() - first >= size; ++first) {
    if (std::equal(first, first + size - 1, tokens.end() - (size - 1))) logits[first[size - 1]] = kNever;
  }
  for (const auto end : rules_.ends) {
    if (steps_ < rules_.least_tokens && end >= 0 && end < std::ssize(logits)) logits[end] = kNever;
  }
}

void GreedySearch::advance(std::span<float> logits) {
  const auto vocabulary = logits.size() / live_.size();
  for (std::size_t row = 0; row < live_.size(); ++row) {
    auto& tokens = tokens_[live_[row].sentence];
    const auto own = logits.subspan(row * vocabulary, vocabulary);
    penalize(tokens, own);
    live_[row].parent = row;
    live_[row].token = tokens.emplace_back(likeliest(own));
  }
  const bool last = ++steps_ >= rules_.most_tokens;
  std::erase_if(live_, [&](const Hypothesis& hypothesis) { return last || is_end(hypothesis.token); });
}

std::span<const std::int32_t> GreedySearch::best(std::size_t sentence) const {
  return std::span(tokens_[sentence]).subspan(prompt_lengths_[sentence]);
}

}  // namespace wisdom::libtorch
