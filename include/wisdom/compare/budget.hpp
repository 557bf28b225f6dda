#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/compare/figure.hpp"

namespace wisdom::compare {

/// An absolute limit on a figure's median.
struct Budget {
  const Figure* figure = nullptr;
  double limit = 0;
  bool least_rate = false;  ///< The limit is the fewest a second, of what the figure times.
};

/// From texts such as "load=800ms" and "memory=1.5GB". Throws `Fault::input`.
[[nodiscard]] std::vector<Budget> parse_budgets(std::span<const std::string> texts);

/// A sentence for each budget that the case exceeds, or that is on a figure which an ok case lacks.
[[nodiscard]] std::vector<std::string> exceeded(const record::Case& result, std::span<const Budget> budgets);

}  // namespace wisdom::compare
