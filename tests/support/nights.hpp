#pragma once

#include <functional>
#include <random>

#include <fmt/format.h>

#include "support/cases.hpp"

namespace wisdom::test {

/// Runs of `made_up_case` at the commits "c0", "c1" and so on. Their latency is `factor` times its own, give or take
/// 2%.
inline std::vector<record::Run> nights(int count, const std::function<double(int night)>& factor) {
  std::seed_seq seed{count};
  std::mt19937 random(seed);
  std::vector<record::Run> runs;
  for (int night = 0; night < count; ++night) {
    const double noise = 0.04 * (static_cast<double>(random()) / std::mt19937::max() - 0.5);
    runs.push_back({{.started = fmt::format("2026-{:02}-{:02}T03:00:00Z", 1 + night / 28, 1 + night % 28),
                     .commit = fmt::format("c{}", night)},
                    {with_latency_times(factor(night) * (1 + noise))}});
  }
  return runs;
}

}  // namespace wisdom::test
