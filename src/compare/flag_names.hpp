#pragma once

#include <string_view>

#include "wisdom/metrics/metric.hpp"

namespace wisdom::compare {

/// The metric that `--threshold` or `--budget` names, with dashes or underscores. Throws `Fault::input`.
[[nodiscard]] const metrics::Metric& metric_named(std::string_view name, std::string_view flag);

}  // namespace wisdom::compare
