#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "wisdom/protocol/answer.hpp"

namespace wisdom::engines {

enum class Scoring { raw, sigmoid, softmax };

/// The best logits as scores, with their labels. Of those that tie, the earlier comes first. Throws `NotANumber` if
/// any logit is NaN, since it could otherwise hide below the best.
[[nodiscard]] protocol::Ranking rank(std::span<const float> logits, Scoring scoring,
                                     const std::function<std::string(std::size_t)>& label);

/// The place of one logit in that order, from 1.
[[nodiscard]] int place_of(std::span<const float> logits, std::size_t index);

/// The sum of exp(logit − highest).
[[nodiscard]] double softmax_denominator(std::span<const float> logits, float highest);

}  // namespace wisdom::engines
