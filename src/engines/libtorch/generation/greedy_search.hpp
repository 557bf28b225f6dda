#pragma once

#include <span>
#include <vector>

#include "generation/search.hpp"
#include "wisdom/engines/tasks/generation_rules.hpp"

namespace wisdom::libtorch {

/// transformers' greedy search. It keeps its memory from one batch to the next.
class GreedySearch {
 public:
  explicit GreedySearch(engines::GenerationRules rules) : rules_(std::move(rules)) {}

  /// The penalties count a prompt's tokens too.
  void start(std::span<const engines::TokenizedInput> prompts);

  [[nodiscard]] std::span<const Hypothesis> hypotheses() const { return live_; }
  /// It changes the logits.
  void advance(std::span<float> logits);

  /// With the token that ended it, if any.
  [[nodiscard]] std::span<const std::int32_t> best(std::size_t sentence) const;
  [[nodiscard]] bool is_end(std::int32_t token) const;

 private:
  void penalize(const text::Ids& tokens, std::span<float> logits);

  engines::GenerationRules rules_;
  std::vector<text::Ids> tokens_;  ///< By sentence, with its prompt.
  std::vector<Hypothesis> live_;
  std::vector<std::size_t> prompt_lengths_;
  std::vector<float> penalized_;
  int steps_ = 0;
};

}  // namespace wisdom::libtorch
