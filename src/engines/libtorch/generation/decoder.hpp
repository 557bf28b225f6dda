#pragma once

#include <span>
#include <vector>

#include "generation/search.hpp"
#include "models/family.hpp"

namespace wisdom::libtorch {

/// A causal transformer with its head and its keys and values. Each prompt has one hypothesis.
class Decoder {
 public:
  Decoder(const Family& family, Weights& weights);

  /// Before `Weights::prepare`.
  void prepare(Weights& weights) { head_.prepare(weights); }

  /// Forgets all that it has read. The prompts last until the first step is done.
  void start(std::span<const engines::TokenizedInput> prompts);
  /// Reads whole prompts at first, and then each hypothesis's token. Logits [hypotheses, vocabulary], on the CPU.
  [[nodiscard]] at::Tensor step(std::span<const Hypothesis> hypotheses);

 private:
  Transformer transformer_;
  LanguageHead head_;

  std::span<const engines::TokenizedInput> prompts_;
  Tokens tokens_;
  std::vector<KeyValueCache> caches_;
  std::vector<std::vector<std::int64_t>> rows_;  ///< Of each sentence's tokens in the caches.
  std::int64_t cached_rows_ = 0;
};

}  // namespace wisdom::libtorch
