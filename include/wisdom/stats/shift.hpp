#pragma once

#include <optional>
#include <span>

#include "wisdom/stats/estimate.hpp"

/// Rank tests of whether values grew. Up to `kMostForExactTest` values they are exact, ties included; beyond that
/// they use the normal approximation, corrected for ties and continuity.
namespace wisdom::stats {

inline constexpr std::size_t kMostForExactTest = 40;

struct Shift {
  double estimate = 0;               ///< Hodges and Lehmann's.
  std::optional<Interval> interval;  ///< Each end fails with probability `alpha`. Empty if the values are too few.
  double p = 1;                      ///< One-sided, against no growth.
  double least_p = 1;                ///< The smallest that so many values could give.
};

/// Mann and Whitney's, for two independent samples of at least one value each.
[[nodiscard]] Shift unpaired_shift(std::span<const double> before, std::span<const double> after, double alpha);

/// Wilcoxon's signed rank, for the differences within at least one pair. The test leaves out zeros.
[[nodiscard]] Shift paired_shift(std::span<const double> differences, double alpha);

}  // namespace wisdom::stats
