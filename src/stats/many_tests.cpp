#include "wisdom/stats/many_tests.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace wisdom::stats {
namespace {

double beyond(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

/// That a normal random walk lies `z` of its standard deviations above zero at one of those steps. It follows the
/// walk's distribution on a grid, and takes out at each step what has crossed.
double crossing_chance(double z, int first, int last) {
  constexpr double kCell = 0.25;
  constexpr std::size_t kReach = 24;  // Of a step, in cells.
  Values step;
  for (std::size_t at = 0; at <= 2 * kReach; ++at) {
    const double size = kCell * (static_cast<double>(at) - kReach);
    step.push_back(kCell * std::exp(-size * size / 2) / std::sqrt(2 * std::numbers::pi));
  }
  const auto zero = kReach * static_cast<std::size_t>(2 + std::sqrt(last));
  Values chances(2 * zero);
  chances[zero] = 1;
  double crossed = 0;
  for (int count = 1; count <= last; ++count) {
    Values next(chances.size());
    for (auto cell = kReach; cell + kReach < chances.size(); ++cell) {
      const double above = static_cast<double>(cell) - static_cast<double>(zero) - z * std::sqrt(count) / kCell;
      const double share = count < first ? 0 : std::clamp(above + 0.5, 0.0, 1.0);
      const double arrived = std::inner_product(step.begin(), step.end(), &chances[cell - kReach], 0.0);
      crossed += share * arrived;
      next[cell] = (1 - share) * arrived;
    }
    chances = std::move(next);
  }
  return crossed;
}

}  // namespace

Values holm(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  Values adjusted(p_values.size());
  double largest = 0;
  for (auto left = static_cast<double>(order.size()); const auto index : order) {
    adjusted[index] = largest = std::clamp(left-- * p_values[index], largest, 1.0);
  }
  return adjusted;
}

double discovery_cutoff(Values p_values, double alpha) {
  std::ranges::sort(p_values);
  const auto bound = [&](std::size_t found) {
    return alpha * static_cast<double>(found) / static_cast<double>(p_values.size());
  };
  auto found = p_values.size();
  while (found > 1 && p_values[found - 1] > bound(found)) --found;
  return found > 0 ? bound(found) : alpha;
}

double looks_worth(int first, int last, double alpha) {
  if (last <= first) return 1;
  Interval z{1, 5};
  while (z.high - z.low > 1e-3) {
    const double middle = (z.low + z.high) / 2;
    (crossing_chance(middle, first, last) > alpha ? z.low : z.high) = middle;
  }
  return alpha / beyond(z.high);
}

}  // namespace wisdom::stats
