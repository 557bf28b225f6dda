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
  stats::Values log_ratios;  ///< One for each pair, if the sides took turns.
  /// If its values are over the yardstick's readings: by what share those grew.
  std::optional<double> yardstick_change;
};

struct Design {
  bool paired = false;
  bool by_call = false;
  bool by_yardstick = false;
  /// Logarithms: how far the yardstick moved, and how far that may have moved the model's times.
  double yardstick_shift = 0, machine_shift = 0;
  bool sequential = false;  ///< More pairs would have followed, had a figure looked slower.
  double alpha = kAlpha;
  /// The drift probe's times, where a change in them would be the machine's own.
  stats::Values probe_before, probe_after;
  double sample_ns = 0;  ///< What one more process of each side would take, if that is known.
  Suite suite;
};

struct Judged {
  Change change;
  std::string doubt;                ///< If it is inconclusive: why, and what would settle it.
  std::optional<double> suspicion;  ///< As in `CaseComparison`.
};

[[nodiscard]] stats::Values pooled(const std::vector<stats::Values>& runs);

/// Student's p that it grew, for where a rank test's smallest is too large.
[[nodiscard]] double sharp_p(const Gated& figure);

/// Together, since testing several figures asks more of each.
[[nodiscard]] std::vector<Judged> judge(std::span<const Gated> figures, const Design& design);

}  // namespace wisdom::compare
