#pragma once

#include "wisdom/compare/comparison.hpp"

/// From each figure's values to its verdict.
namespace wisdom::compare {

struct Gated {
  Medians shown;  ///< As the reports show it.
  metrics::Quantity quantity = metrics::Quantity::time;
  double threshold = 0;
  double floor = 0;
  std::vector<stats::Values> baselines;  ///< For each baseline run, at least one value.
  stats::Values after;
};

struct Design {
  bool paired = false;
  double alpha = kAlpha;
  /// The drift probe's times, where a change in them would be the machine's own.
  stats::Values probe_before, probe_after;
};

struct Judged {
  Change change;
  std::string doubt;  ///< If it is inconclusive: why, and what would settle it.
};

[[nodiscard]] stats::Values pooled(const std::vector<stats::Values>& runs);

/// Together, since testing several figures asks more of each.
[[nodiscard]] std::vector<Judged> judge(std::span<const Gated> figures, const Design& design);

}  // namespace wisdom::compare
