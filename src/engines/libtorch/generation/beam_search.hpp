#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "generation/search.hpp"

namespace wisdom::libtorch {

/// Lengths count the closing `</s>`.
struct SearchLimits {
  std::size_t beam = 0;
  std::size_t fewest_tokens = 0;
  std::size_t most_tokens = 0;
  std::int32_t end = 0;      ///< `</s>`, which is also the decoder's first input.
  std::int32_t padding = 0;  ///< It is never chosen.
};

/// fairseq's beam search over a batch of sentences.
class BeamSearch {
 public:
  BeamSearch(std::size_t sentences, SearchLimits limits);

  [[nodiscard]] std::span<const Hypothesis> hypotheses() const { return steps_.back(); }

  void advance(std::span<const float> log_probabilities);

  /// With the closing `</s>`. Empty if the network gave no finite score to any ending.
  [[nodiscard]] std::vector<std::int32_t> best(std::size_t sentence) const;

 private:
  /// The best of a sentence's finished hypotheses.
  struct BestHypothesis {
    std::size_t finished = 0;
    float score = -std::numeric_limits<float>::infinity();
    std::size_t step = 0, row = 0;
  };

  void gather(std::size_t row, std::span<const float> log_probabilities, std::vector<Hypothesis>& candidates) const;
  void choose(std::span<const Hypothesis> candidates, std::vector<Hypothesis>& next);

  SearchLimits limits_;
  std::vector<std::vector<Hypothesis>> steps_;
  std::vector<BestHypothesis> best_;
};

}  // namespace wisdom::libtorch
