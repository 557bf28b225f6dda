#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/metrics/capacity_summary.hpp"

namespace wisdom::analysis {

/// "2 workers × 1 thread"
[[nodiscard]] std::string capacity_case_name(std::size_t replicas, const Settings& settings);

struct AnalyzedCapacityCase {
  const record::CapacityCase* capacity_case = nullptr;
  std::string name;
  metrics::CapacitySummary summary;
};

struct AnalyzedCapacity {
  const record::CapacityRun* run = nullptr;
  record::Objective objective;
  std::vector<AnalyzedCapacityCase> cases;
};

[[nodiscard]] AnalyzedCapacity analyze(const record::CapacityRun& run);

struct BestCapacityCase {
  const AnalyzedCapacityCase* capacity_case = nullptr;  ///< It held the highest rate.
  std::vector<std::string> rivals;  ///< Another is behind only if it cannot reach what the best surely holds.
};

/// Empty unless there are several, and one held a rate.
[[nodiscard]] std::optional<BestCapacityCase> best_case(const AnalyzedCapacity& analyzed);

}  // namespace wisdom::analysis
