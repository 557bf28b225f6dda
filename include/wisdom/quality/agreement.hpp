#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::quality {

inline constexpr double kScoreTolerance = 1e-3;
inline constexpr double kLeastCosine = 0.9999;

/// Empty unless both are vectors. It is 0 for vectors of different lengths.
[[nodiscard]] std::optional<double> cosine(const protocol::Output& one, const protocol::Output& other);

/// The position of the first token whose label or score differs by more than rounding, or that one of them lacks.
[[nodiscard]] std::optional<std::size_t> first_differing_token(const protocol::TokenLabels& one,
                                                               const protocol::TokenLabels& other);

/// Whether they are the same answer, up to rounding. Labels that all but tie may change places.
[[nodiscard]] bool agree(const protocol::Output& one, const protocol::Output& other);

struct Disagreement {
  std::string text;  ///< The input, cut to fit a line.
  protocol::Output one, other;
};

/// Over the sentences that two cases share, and for which both have an answer.
struct Agreement {
  std::size_t compared = 0;
  std::size_t differing = 0;
  std::optional<Disagreement> first;
  std::optional<double> same_top_share;  ///< Of those with labels or a text. Every token's label counts.
  /// Of generated texts, how much of each comes before they part, on average. One other token changes all the rest.
  std::optional<double> same_start_share;
  std::optional<double> least_cosine;  ///< Of those with vectors.
};

[[nodiscard]] Agreement agreement(const record::Case& one, const record::Case& other);

}  // namespace wisdom::quality
