#include "wisdom/stats/student.hpp"

#include <cmath>
#include <numeric>

namespace wisdom::stats {
namespace {

double count_of(std::span<const double> values) { return static_cast<double>(values.size()); }

double average(std::span<const double> values) { return std::reduce(values.begin(), values.end()) / count_of(values); }

/// The regularised incomplete beta function, by its power series at the end where that falls off quickly.
double incomplete_beta(double a, double b, double x) {
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(b, a, 1 - x);
  double sum = 1;
  double term = 1;
  for (int power = 0; term > 1e-16 * sum; ++power) sum += term *= x * (a + b + power) / (a + 1 + power);
  return sum / a *
         std::exp(a * std::log(x) + b * std::log1p(-x) + std::lgamma(a + b) - std::lgamma(a) - std::lgamma(b));
}

}  // namespace

double p_of_growth(double growth, double its_variance, double freedom) {
  if (its_variance <= 0) return growth > 0 ? 0 : 1;
  const double tail = incomplete_beta(freedom / 2, 0.5, freedom / (freedom + growth * growth / its_variance)) / 2;
  return growth > 0 ? tail : 1 - tail;
}

double variance(std::span<const double> values) {
  double sum = 0;
  for (const double mean = average(values); const double value : values) sum += (value - mean) * (value - mean);
  return sum / (count_of(values) - 1);
}

double student_p(std::span<const double> before, std::span<const double> after) {
  const double earlier = count_of(before);
  const double later = count_of(after);
  if (earlier < 2 || later < 2) return 1;
  const double freedom = earlier + later - 2;
  const double of_one = ((earlier - 1) * variance(before) + (later - 1) * variance(after)) / freedom;
  return p_of_growth(average(after) - average(before), of_one * (1 / earlier + 1 / later), freedom);
}

double student_p(std::span<const double> differences) {
  const double count = count_of(differences);
  return count < 2 ? 1 : p_of_growth(average(differences), variance(differences) / count, count - 1);
}

}  // namespace wisdom::stats
