#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::quality {

inline constexpr double kScoreTolerance = 1e-3;
inline constexpr double kLeastCosine = 0.9999;
/// Of a vector's length, as a share.
inline constexpr double kLengthTolerance = 0.01;
inline constexpr double kLogitTolerance = 0.01;

/// Empty unless both are vectors. It is 0 for vectors of different lengths.
[[nodiscard]] std::optional<double> cosine(const protocol::Output& one, const protocol::Output& other);

/// The length of `other`'s vector over that of `one`'s, if both have one and they differ in it.
[[nodiscard]] std::optional<double> changed_length(const protocol::Output& one, const protocol::Output& other);

/// With so many decimals. A single score behind a sigmoid has its logit too, since its decimals may all be alike.
[[nodiscard]] std::string score_text(const protocol::Ranking& ranking, std::size_t place, int decimals);

/// The position of the first token whose label or score differs by more than rounding, or that one of them lacks.
[[nodiscard]] std::optional<std::size_t> first_differing_token(const protocol::TokenLabels& one,
                                                               const protocol::TokenLabels& other);

/// Whether they are the same answer, up to rounding. Labels that all but tie may change places.
[[nodiscard]] bool agree(const protocol::Output& one, const protocol::Output& other);

struct Disagreement {
  std::string text;  ///< The input, cut to fit a line.
  protocol::Output one, other;
};

/// How well answers agree, where 1 is the best.
struct Measure {
  std::string_view name;
  double value = 0;
};

/// Over the sentences that two cases share, and for which the first has an answer.
struct Agreement {
  std::size_t compared = 0;
  std::size_t differing = 0;
  std::size_t missing = 0;    ///< Of those that differ, the ones for which the second has no answer.
  std::size_t stretched = 0;  ///< Likewise, the vectors of another length.
  std::optional<Disagreement> first;
  std::optional<double> same_top_share;  ///< Of those with labels or a text. Every token's label counts.
  /// Of generated texts, how much of each comes before they part, on average. One other token changes all the rest.
  std::optional<double> same_start_share;
  std::optional<double> least_cosine;  ///< Of those with vectors.
  /// Each answer is one score under the same label, as a reranker's is. Then there is no `same_top_share`.
  bool single_scores = false;
  std::optional<double> rank_correlation;  ///< Of those, if there are several.

  /// The lowest of its measures, which is what `--min-agreement` holds. Empty if it has none.
  [[nodiscard]] std::optional<Measure> least() const;
};

[[nodiscard]] Agreement agreement(const record::Case& one, const record::Case& other);

}  // namespace wisdom::quality
