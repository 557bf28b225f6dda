#include "flag_names.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/error.hpp"
#include "wisdom/core/suggestion.hpp"

namespace wisdom::compare {

const metrics::Metric& metric_named(std::string_view name, std::string_view flag) {
  std::string key(name);
  std::ranges::replace(key, '-', '_');
  auto choices = metrics::gated_metrics();
  for (const auto& metric : metrics::table()) {
    if (!metric.inverse.empty()) choices.push_back(&metric);
  }
  std::vector<std::string_view> keys;
  for (const auto* metric : choices) {
    if (metric->key == key) return *metric;
    keys.push_back(metric->key);
  }
  throw Error(Fault::input, fmt::format("{} names \"{}\", which is no figure", flag, name), choose_from(name, keys));
}

}  // namespace wisdom::compare
