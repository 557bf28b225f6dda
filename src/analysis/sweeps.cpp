#include "wisdom/analysis/sweeps.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/analysis/case_names.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::analysis {
namespace {

struct Axis {
  std::string_view setting, step;
  double step_size = 1;
};

constexpr auto kAxes = std::to_array<Axis>({{"length", "token"},
                                            {"candidate-count", "1,000 candidates", 1000},
                                            {"batch", "input in the batch"},
                                            {"threads", "thread"},
                                            {"idle", "100 ms of pause", 100},
                                            {"slots", "slot"},
                                            {"max-new-tokens", "token allowed"},
                                            {"beam", "hypothesis"},
                                            {"requests", "request"}});

void fit(Sweep& sweep) {
  const auto& points = sweep.points;
  double mean_x = 0, mean_y = 0, covariance = 0, variance = 0;
  for (const auto& point : points) {
    mean_x += point.value / static_cast<double>(points.size());
    mean_y += point.latency.median / static_cast<double>(points.size());
  }
  for (const auto& point : points) {
    covariance += (point.value - mean_x) * (point.latency.median - mean_y);
    variance += (point.value - mean_x) * (point.value - mean_x);
  }
  sweep.slope_ns = covariance / variance;
  sweep.straight = std::ranges::all_of(points, [&](const SweepPoint& point) {
    return std::abs(mean_y + sweep.slope_ns * (point.value - mean_x) - point.latency.median) <=
           0.15 * point.latency.median;
  });
  if (!std::ranges::all_of(points, [](const SweepPoint& point) { return point.latency.interval.has_value(); })) return;
  const auto low = [](const SweepPoint& point) { return point.latency.interval->low; };
  const auto high = [](const SweepPoint& point) { return point.latency.interval->high; };
  sweep.flat = low(std::ranges::max(points, {}, low)) <= high(std::ranges::min(points, {}, high));
}

void add_sweeps(const AnalyzedRun& analyzed, const record::ModelCases& model, std::vector<Sweep>& sweeps) {
  std::map<std::pair<std::string, std::string>, std::size_t> uses;  // Of each setting's value.
  std::vector<std::pair<SweepPoint, settings::SettingTexts>> measured;
  for (const auto* result : model.cases) {
    if (result->failure) continue;
    const auto& entry = measured.emplace_back(
        SweepPoint{0, *analyzed.entry_of(result).figure(metrics::kLatency), result}, workload_of(result->settings));
    for (const auto& setting : entry.second) ++uses[setting];
  }
  for (const auto& axis : kAxes) {
    std::map<std::pair<std::string, std::optional<record::Machine>>, std::map<double, SweepPoint>> lines;
    for (auto [point, settings] : measured) {
      const auto swept = settings.extract(std::string(axis.setting));
      if (!swept) continue;
      auto name = model.model;
      for (const auto& setting : settings) {
        if (uses[setting] < measured.size()) name += fmt::format(" {}={}", setting.first, setting.second);
      }
      point.value = std::stod(swept.mapped());
      lines[{name, point.result->machine}].emplace(point.value, point);
    }
    for (const auto& [key, points] : lines) {
      if (points.size() < 2) continue;
      auto& sweep = sweeps.emplace_back(Sweep{std::string(axis.setting), key.first});
      for (const auto& [value, point] : points) sweep.points.push_back(point);
      fit(sweep);
    }
  }
}

}  // namespace

std::vector<Sweep> find_sweeps(const AnalyzedRun& analyzed) {
  std::vector<Sweep> sweeps;
  for (const auto& model : by_model(*analyzed.run)) add_sweeps(analyzed, model, sweeps);
  for (const auto& axis : kAxes) {
    std::vector<std::string> ids;
    for (const auto& sweep : sweeps) {
      if (sweep.setting == axis.setting) ids.push_back(sweep.name);
    }
    const CaseNames names(ids);
    for (auto& sweep : sweeps) {
      if (sweep.setting == axis.setting) sweep.name = names(sweep.name);
    }
  }
  return sweeps;
}

std::string describe(const Sweep& sweep) {
  const auto& axis = *std::ranges::find(kAxes, sweep.setting, &Axis::setting);
  const auto at = [](const SweepPoint& point) {
    return fmt::format("{} at {}", format_ns(point.latency.median), point.value);
  };
  return fmt::format("{} → {}: {}{} for each {}{}", at(sweep.points.front()), at(sweep.points.back()),
                     sweep.slope_ns < 0 ? "−" : "+", format_ns(std::abs(sweep.slope_ns) * axis.step_size), axis.step,
                     sweep.flat       ? ", which is within the noise"
                     : sweep.straight ? ""
                                      : " on average, but not along a line");
}

}  // namespace wisdom::analysis
