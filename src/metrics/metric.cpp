#include "wisdom/metrics/metric.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

std::optional<double> stored_score(const record::Case& result, std::string_view key) {
  const auto found = result.scores.find(std::string(key));
  return found == result.scores.end() ? std::nullopt : std::optional(found->second);
}

/// Every metric, those of these groups first.
Metrics led_by(std::initializer_list<Group> groups) {
  auto rows = in_groups(groups);
  for (const auto& metric : table()) {
    if (std::ranges::count(groups, metric.group) == 0) rows.push_back(&metric);
  }
  return rows;
}

}  // namespace

stats::Values Metric::values(const record::Case& result) const {
  return of_process == nullptr ? stats::Values() : each_process(result, of_process);
}

std::optional<stats::Estimate> Metric::estimate(const record::Case& result) const {
  if (is_median()) return stats::estimate(values(result));
  const auto value = is_score() ? stored_score(result, key) : of_case(result);
  return value ? std::optional(stats::Estimate{.median = *value}) : std::nullopt;
}

std::string Metric::header() const {
  const auto unit = units().column.name;
  return unit.empty() ? std::string(term()) : fmt::format("{} ({})", term(), unit);
}

const Metric& stage_metric(protocol::Stage stage) { return *find_metric(name_of(stage)); }

const Metric* find_metric(std::string_view key) {
  const auto found = std::ranges::find(table(), key, &Metric::key);
  return found == table().end() ? nullptr : &*found;
}

std::size_t calls_needed(std::span<const std::string> rules) {
  std::size_t calls = 0;
  for (const auto& rule : rules) {
    if (const auto* metric = find_metric(rule.substr(0, rule.find('=')))) calls = std::max(calls, metric->fewest_calls);
  }
  return calls;
}

Metrics in_groups(std::initializer_list<Group> groups) {
  Metrics rows;
  for (const auto group : groups) {
    for (const auto& metric : table()) {
      if (metric.group == group) rows.push_back(&metric);
    }
  }
  return rows;
}

Metrics shown_in(std::initializer_list<Group> groups) {
  auto rows = in_groups(groups);
  std::erase_if(rows, [](const Metric* metric) { return metric->name.empty(); });
  return rows;
}

const Metrics& gated_metrics() {
  static const auto gated = [] {
    auto rows = led_by({Group::latency, Group::load, Group::memory, Group::stage});
    std::erase_if(rows, [](const Metric* metric) { return !metric->floor; });
    std::ranges::stable_partition(rows, [](const Metric* metric) { return metric->default_threshold.has_value(); });
    return rows;
  }();
  return gated;
}

const Metrics& exported_metrics() {
  static const auto exported = [] {
    auto rows = led_by({Group::load, Group::latency, Group::stage});
    std::erase_if(rows, [](const Metric* metric) { return metric->export_name.empty(); });
    return rows;
  }();
  return exported;
}

}  // namespace wisdom::metrics
