#include "wisdom/engines/tasks/ranking.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

namespace wisdom::engines {
namespace {

using FourFloats [[gnu::vector_size(16)]] = float;
using FourWords [[gnu::vector_size(16)]] = std::uint32_t;

/// So many terms are summed in float, before their rounding errors add up.
constexpr std::size_t kTermsInBlock = 256;

/// For x ≤ 0, within 3e-7 of the largest term. Over a vocabulary, `std::exp` would take most of `decode`.
FourFloats exp_of_four(FourFloats x) {
  constexpr float kLeastExponent = -60;  // Far above the slow arithmetic of subnormal numbers.
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the mantissa.
  x = x < kLeastExponent ? kLeastExponent - FourFloats{} : x;
  const auto rounded = x * std::numbers::log2e_v<float> + kRounder;
  const auto rest = x - (rounded - kRounder) * std::numbers::ln2_v<float>;
  const auto square = rest * rest;
  const auto high_terms = (1.F / 24 + rest * (1.F / 120)) + square * (1.F / 720);
  const auto series = (1 + rest) + square * ((0.5F + rest * (1.F / 6)) + square * high_terms);
  return series * std::bit_cast<FourFloats>((std::bit_cast<FourWords>(rounded) + 127U) << 23U);
}

/// Best first. Nearly every logit costs one comparison.
std::vector<std::size_t> best_indices(std::span<const float> logits) {
  std::vector<std::size_t> best;
  best.reserve(protocol::kMostLabels + 1);
  const auto insert = [&](std::size_t index) {
    if (std::isnan(logits[index])) throw protocol::NotANumber();
    best.insert(std::ranges::find_if(best, [&](std::size_t other) { return logits[other] < logits[index]; }), index);
  };
  while (best.size() < std::min(logits.size(), protocol::kMostLabels)) insert(best.size());
  auto least = logits[best.back()];
  for (auto index = best.size(); index < logits.size(); ++index) {
    if (logits[index] <= least) [[likely]] {
      continue;
    }
    insert(index);
    best.pop_back();
    least = logits[best.back()];
  }
  return best;
}

}  // namespace

double softmax_denominator(std::span<const float> logits, float highest) {
  double sum = 0;
  for (; logits.size() >= kTermsInBlock; logits = logits.subspan(kTermsInBlock)) {
    FourFloats sums{};
    for (std::size_t at = 0; at < kTermsInBlock; at += 4) {
      FourFloats four{};
      std::memcpy(&four, &logits[at], sizeof four);
      sums += exp_of_four(four - highest);
    }
    sum += (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  for (const auto logit : logits) sum += std::exp(logit - highest);
  return sum;
}

protocol::Ranking rank(std::span<const float> logits, Scoring scoring,
                       const std::function<std::string(std::size_t)>& label) {
  const auto best = best_indices(logits);
  const auto highest = logits[best.front()];
  const auto denominator = scoring == Scoring::softmax ? softmax_denominator(logits, highest) : 1;
  protocol::Ranking ranking;
  for (const auto index : best) {
    double score = logits[index];
    if (scoring == Scoring::sigmoid) score = 1 / (1 + std::exp(-score));
    if (scoring == Scoring::softmax) score = std::exp(score - highest) / denominator;
    ranking.labels.push_back(label(index));
    ranking.scores.push_back(score);
  }
  return ranking;
}

int place_of(std::span<const float> logits, std::size_t index) {
  const auto own = logits[index];
  const auto ahead = std::ranges::count_if(logits, [&](float other) { return other > own; });
  return static_cast<int>(1 + ahead + std::ranges::count(logits.first(index), own));
}

}  // namespace wisdom::engines
