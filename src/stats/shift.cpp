#include "wisdom/stats/shift.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numbers>
#include <numeric>

#include "ranks.hpp"

namespace wisdom::stats {
namespace {

/// The chance that a sum of such ranks is at least so large, if nothing changed.
using Tail = std::function<double(std::size_t sum)>;

Ranks untied_ranks(std::size_t count) {
  Ranks ranks;
  for (std::size_t rank = 1; rank <= count; ++rank) ranks.push_back(2 * rank);
  return ranks;
}

std::size_t total(std::span<const std::size_t> ranks) { return std::reduce(ranks.begin(), ranks.end()); }

double squares(const Ranks& ranks) { return std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0); }

Tail exact_tail(Values ways) {
  std::partial_sum(ways.rbegin(), ways.rend(), ways.rbegin());
  return [ways = std::move(ways)](std::size_t sum) { return ways[sum] / ways.front(); };
}

Tail normal_tail(double mean, double variance) {
  return [=](std::size_t sum) {
    if (variance < 0.5) return 1.0;  // All values are equal.
    return std::erfc((static_cast<double>(sum) - 1 - mean) / std::sqrt(variance) / std::numbers::sqrt2) / 2;
  };
}

/// Of `chosen` ranks, drawn without putting back.
Tail rank_sum_tail(const Ranks& ranks, std::size_t chosen) {
  if (ranks.size() > kMostForExactTest) {
    const auto all = static_cast<double>(ranks.size());
    const auto some = static_cast<double>(chosen);
    return normal_tail(some * (all + 1),
                       some * (all - some) / (all - 1) * (squares(ranks) / all - (all + 1) * (all + 1)));
  }
  std::vector ways(chosen + 1, Values(total(ranks) + 1));  // By how many were drawn, and their sum.
  ways[0][0] = 1;
  for (const auto rank : ranks) {
    for (auto drawn = chosen; drawn > 0; --drawn) {
      for (auto sum = rank; sum < ways[drawn].size(); ++sum) ways[drawn][sum] += ways[drawn - 1][sum - rank];
    }
  }
  return exact_tail(std::move(ways.back()));
}

/// Of the ranks that a coin toss each lets in.
Tail signed_rank_tail(const Ranks& ranks) {
  if (ranks.size() > kMostForExactTest) return normal_tail(static_cast<double>(total(ranks)) / 2, squares(ranks) / 4);
  Values ways(total(ranks) + 1);
  ways[0] = 1;
  for (const auto rank : ranks) {
    for (auto sum = ways.size() - 1; sum >= rank; --sum) ways[sum] += ways[sum - rank];
  }
  return exact_tail(std::move(ways));
}

/// Each step down from the `largest` sum of untied ranks moves the interval's ends in by one of the `candidates`.
Shift locate(Values candidates, const Tail& untied, std::size_t largest, double alpha) {
  std::size_t rank = 0;
  while (2 * rank < candidates.size() && untied(largest - 2 * rank) <= alpha) ++rank;
  std::ranges::sort(candidates);
  Shift shift{.estimate = median(candidates), .least_p = untied(largest)};
  if (rank > 0) shift.interval = Interval{candidates[rank - 1], candidates[candidates.size() - rank]};
  return shift;
}

}  // namespace

Shift unpaired_shift(std::span<const double> before, std::span<const double> after, double alpha) {
  Values differences;
  for (const double earlier : before) {
    for (const double later : after) differences.push_back(later - earlier);
  }
  Values all(before.begin(), before.end());
  all.insert(all.end(), after.begin(), after.end());
  const auto ranks = doubled_ranks(all);
  const auto untied = untied_ranks(all.size());
  const auto untied_tail = rank_sum_tail(untied, after.size());

  auto shift = locate(std::move(differences), untied_tail, total(std::span(untied).last(after.size())), alpha);
  const auto tail = std::ranges::is_permutation(ranks, untied) ? untied_tail : rank_sum_tail(ranks, after.size());
  shift.p = tail(total(std::span(ranks).last(after.size())));
  return shift;
}

Shift paired_shift(std::span<const double> differences, double alpha) {
  Values means;
  for (std::size_t first = 0; first < differences.size(); ++first) {
    for (const double second : differences.subspan(first)) means.push_back((differences[first] + second) / 2);
  }
  const auto untied = untied_ranks(differences.size());
  auto shift = locate(std::move(means), signed_rank_tail(untied), total(untied), alpha);

  Values sizes;
  std::ranges::copy_if(differences, std::back_inserter(sizes), [](double value) { return value > 0; });
  const auto positive = sizes.size();
  for (const double value : differences) {
    if (value < 0) sizes.push_back(-value);
  }
  const auto ranks = doubled_ranks(sizes);
  shift.p = signed_rank_tail(ranks)(total(std::span(ranks).first(positive)));
  return shift;
}

}  // namespace wisdom::stats
