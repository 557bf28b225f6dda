#pragma once

#include <string>
#include <vector>

#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/metrics/summary.hpp"

namespace wisdom::analysis {

struct SweepPoint {
  double value = 0;  ///< Of the setting.
  stats::Estimate latency;
  const record::Case* result = nullptr;
};

/// Ok cases of one machine that differ in one numeric setting alone.
struct Sweep {
  std::string setting;
  std::string name;                ///< What sets it apart from the run's other sweeps of that setting.
  std::vector<SweepPoint> points;  ///< At least two, ascending.
  double slope_ns = 0;             ///< Sentence latency for each unit of the setting, by least squares.
  bool straight = true;            ///< Whether each point is within 15% of that line.
  bool flat = false;               ///< Whether all points' intervals overlap, so that no growth shows.
};

[[nodiscard]] std::vector<Sweep> find_sweeps(const AnalyzedRun& analyzed);

/// "7.1 ms at 16 → 52 ms at 256: +187 µs for each token"
[[nodiscard]] std::string describe(const Sweep& sweep);

}  // namespace wisdom::analysis
