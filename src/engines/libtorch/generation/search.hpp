#pragma once

#include <cstddef>
#include <cstdint>

/// A search chooses tokens, apart from any network. It has `hypotheses()`, which are the rows of the decoder's next
/// step in the order of their sentences, and `advance(scores)`, which takes [hypotheses, vocabulary].
namespace wisdom::libtorch {

/// An unfinished answer. At first each sentence has one, and a finished sentence has none.
struct Hypothesis {
  std::size_t sentence = 0;
  std::size_t parent = 0;  ///< Its row in the last step.
  std::int32_t token = 0;  ///< The one that it chose last.
  float score = 0;         ///< In a beam, the sum of its tokens' log-probabilities.
};

}  // namespace wisdom::libtorch
