#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/metrics/metric.hpp"

namespace wisdom::compare {

/// An absolute limit on the figure that the reports show: the most, or where more is better the least.
struct Budget {
  const metrics::Metric* metric = nullptr;
  double limit = 0;
};

/// From texts such as "load=800ms" and "memory=1.5GB". Throws `Fault::input`.
[[nodiscard]] std::vector<Budget> parse_budgets(std::span<const std::string> texts);

/// A sentence for each budget that the case exceeds, or that is on a figure which an ok case lacks or has too
/// few calls for.
[[nodiscard]] std::vector<std::string> exceeded(const record::Case& result, std::span<const Budget> budgets);

}  // namespace wisdom::compare
