#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace wisdom::stats {

using Values = std::vector<double>;

struct Interval {
  double low = 0;
  double high = 0;
};

/// Fewer values than this have no 95% interval for their median.
inline constexpr std::size_t kFewestForInterval = 6;

struct Estimate {
  double median = 0;
  std::optional<Interval> interval;  ///< 95%, between two of the values, so it assumes nothing about their shape.
  std::size_t count = 0;
};

/// Empty when there are no values, so that "not measured" never reads as zero.
[[nodiscard]] std::optional<Estimate> estimate(Values values);

/// Of at least one value.
[[nodiscard]] double median(Values values);

/// Interpolated linearly, as NumPy does. Empty unless the values are enough to bound it with 95% confidence:
/// 36 for 0.9, 72 for 0.95, 368 for 0.99.
[[nodiscard]] std::optional<double> percentile(Values values, double share);

/// Of at least one value, all above zero.
[[nodiscard]] double geometric_mean(std::span<const double> values);

/// In which a slowdown is the same shift whatever the size. Zero counts as `least`, by default a nanosecond or a byte.
[[nodiscard]] Values logs(Values values, double least = 1);

/// Spearman's, of two lists of one length. Empty if all values of one of them are equal.
[[nodiscard]] std::optional<double> rank_correlation(const Values& one, const Values& other);

}  // namespace wisdom::stats
