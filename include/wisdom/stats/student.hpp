#pragma once

#include <span>

/// Student's one-sided tests of whether values grew. They assume normal noise, and in return their p has no least
/// value, as that of a rank test on a few values has.
namespace wisdom::stats {

/// Of at least two values.
[[nodiscard]] double variance(std::span<const double> values);

/// For an estimate, its variance, and the degrees of freedom with which that was found.
[[nodiscard]] double p_of_growth(double growth, double its_variance, double freedom);

/// For two independent samples. It is 1 unless each has two values.
[[nodiscard]] double student_p(std::span<const double> before, std::span<const double> after);

/// For the differences within pairs. It is 1 unless there are two.
[[nodiscard]] double student_p(std::span<const double> differences);

}  // namespace wisdom::stats
