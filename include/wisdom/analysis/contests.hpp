#pragma once

#include <vector>

#include "wisdom/analysis/figures.hpp"

/// Which of a run's cases may be ranked against each other, and who wins.
namespace wisdom::analysis {

/// Ok cases that did the same work on the same hardware.
using Contest = std::vector<const AnalyzedCase*>;

struct Contests {
  std::vector<Contest> contests;  ///< Each with its best first. Among many cases, each model has its own.
  /// What they are ranked by: the latency; the later and first token; or, where batches differ, the throughput.
  Metrics figures;
};

[[nodiscard]] Contests find_contests(const AnalyzedRun& analyzed);

struct Placing {
  Contest ranked;           ///< Those that have the figure, the best first.
  std::size_t leaders = 0;  ///< The best, and those that it doesn't clearly beat, which come right after it.
};

[[nodiscard]] Placing placing(Contest contest, const Metric& metric);

}  // namespace wisdom::analysis
