#include "wisdom/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ranks.hpp"

namespace wisdom::stats {
namespace {

constexpr double kTail = 0.025;

/// As `nth_element`. On timings, which come in no order, that spends most of its time on branches that it guessed
/// wrongly, so most of the values are first set aside without any.
void select_at(Values& values, Values::iterator wanted) {
  constexpr std::ptrdiff_t kFewValues = 8;
  constexpr int kMostRounds = 24;
  auto first = values.begin(), last = values.end();
  for (int round = 0; round < kMostRounds && last - first > kFewValues; ++round) {
    const double pivot = std::max(std::min(*first, *(last - 1)), std::min(std::max(*first, *(last - 1)), *wanted));
    auto border = first;
    for (auto next = first; next != last; ++next) {
      const double value = *next;
      *next = *border;
      *border = value;
      border += value < pivot ? 1 : 0;
    }
    if (border == first) break;
    (wanted < border ? last : first) = border;
  }
  std::nth_element(first, wanted, last);
}

double quantile(Values& values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  select_at(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), position - std::floor(position));
}

/// The largest k such that fewer than k of `count` values fall below the true median with probability `kTail` or less.
std::size_t interval_rank(std::size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (std::size_t rank = 0;; ++rank) {
    const auto k = static_cast<double>(rank);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * std::numbers::ln2);
    if (tail > kTail) return rank;
  }
}

}  // namespace

std::optional<Estimate> estimate(Values values) {
  if (values.empty()) return std::nullopt;
  Estimate result{.median = quantile(values, 0.5), .count = values.size()};
  std::ranges::sort(values);
  if (const auto rank = interval_rank(values.size()); rank > 0) {
    result.interval = Interval{values[rank - 1], values[values.size() - rank]};
  }
  return result;
}

double median(Values values) { return quantile(values, 0.5); }

std::optional<double> percentile(Values values, double share) {
  // Not even the largest value bounds the percentile while all of them may well lie below it.
  if (std::pow(share, static_cast<double>(values.size())) > kTail) return std::nullopt;
  return quantile(values, share);
}

double geometric_mean(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

Values logs(Values values, double least) {
  for (auto& value : values) value = std::log(std::max(value, least));
  return values;
}

std::optional<double> rank_correlation(const Values& one, const Values& other) {
  const auto ours = doubled_ranks(one);
  const auto theirs = doubled_ranks(other);
  const auto spread = [mean = static_cast<double>(one.size() + 1)](const Ranks& x, const Ranks& y) {
    double sum = 0;
    for (std::size_t at = 0; at < x.size(); ++at)
      sum += (static_cast<double>(x[at]) - mean) * (static_cast<double>(y[at]) - mean);
    return sum;
  };
  const double scale = std::sqrt(spread(ours, ours) * spread(theirs, theirs));
  return scale > 0 ? std::optional(spread(ours, theirs) / scale) : std::nullopt;
}

}  // namespace wisdom::stats
