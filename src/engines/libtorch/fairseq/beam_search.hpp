#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace wisdom::libtorch::fairseq {

inline constexpr std::int32_t kPadding = 1;
inline constexpr std::int32_t kEnd = 2;  ///< `</s>`, which is also the decoder's first input.
inline constexpr std::int32_t kUnknown = 3;

/// Lengths count the closing `</s>`.
struct SearchLimits {
  std::size_t beam = 0;
  std::size_t fewest_tokens = 0;
  std::size_t most_tokens = 0;
};

/// fairseq's beam search over a batch of sentences, apart from any network.
class BeamSearch {
 public:
  /// An unfinished hypothesis, and so one row of the decoder's next step.
  struct Beam {
    std::size_t sentence = 0;
    std::size_t parent = 0;  ///< Its row in the last step.
    std::int32_t token = kEnd;
    float score = 0;  ///< The sum of its tokens' log-probabilities.
  };

  BeamSearch(std::size_t sentences, SearchLimits limits);

  /// In the order of their sentences. At first each sentence has one, and a finished sentence has none.
  [[nodiscard]] const std::vector<Beam>& beams() const { return steps_.back(); }

  /// `log_probabilities` is [beams, vocabulary].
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

  void gather(std::size_t row, std::span<const float> log_probabilities, std::vector<Beam>& candidates) const;
  void choose(std::span<const Beam> candidates, std::vector<Beam>& next);

  SearchLimits limits_;
  std::vector<std::vector<Beam>> steps_;
  std::vector<BestHypothesis> best_;
};

}  // namespace wisdom::libtorch::fairseq
