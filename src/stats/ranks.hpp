#pragma once

#include <algorithm>

#include "wisdom/stats/estimate.hpp"

namespace wisdom::stats {

/// Twice the ranks, so that the mean rank of tied values is whole.
using Ranks = std::vector<std::size_t>;

[[nodiscard]] inline Ranks doubled_ranks(const Values& values) {
  auto sorted = values;
  std::ranges::sort(sorted);
  Ranks ranks;
  for (const double value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<std::size_t>((first - sorted.begin()) + (last - sorted.begin()) + 1));
  }
  return ranks;
}

}  // namespace wisdom::stats
