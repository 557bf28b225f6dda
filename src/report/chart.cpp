#include "chart.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

namespace wisdom::report {
namespace {

/// More labels than this would touch on a phone.
constexpr int kMostSteps = 5;

std::string tick_label(double value, double step) {
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  const auto size = std::abs(value);
  const auto digits = step >= 1e6   ? fmt::format("{:.0f}M", size / 1e6)
                      : step >= 1e4 ? fmt::format("{:.0f}k", size / 1e3)
                                    : fmt::format("{:.{}f}", size, decimals);
  return value == 0 ? "0" : (value < 0 ? "−" : "") + digits;
}

std::string axis_title(std::string_view name, Unit unit) {
  return unit.name.empty() ? std::string(name) : fmt::format("{} ({})", name, unit.name);
}

Axis logarithmic_axis(std::string_view name, stats::Interval range, Unit unit) {
  const int first = static_cast<int>(std::floor(std::log10(range.low / unit.size)));
  const int last = static_cast<int>(std::ceil(std::log10(range.high / unit.size)));
  Axis axis{axis_title(name, unit) + ", log scale", std::pow(10, first) * unit.size, std::pow(10, last) * unit.size,
            true};
  for (int power = first; power <= last; power += (last - first + kMostSteps - 1) / kMostSteps) {
    const double value = std::pow(10, power);
    axis.ticks.push_back({value * unit.size, tick_label(value, value)});
  }
  return axis;
}

}  // namespace

double Axis::share(double value) const {
  value = std::clamp(value, low, high);
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double Axis::value_at(double share) const {
  return logarithmic ? low * std::pow(high / low, share) : std::lerp(low, high, share);
}

Axis linear_axis(std::string_view name, stats::Interval range, Unit unit, double least_step) {
  const double low = range.low / unit.size;
  const double high = range.high > range.low ? range.high / unit.size : low + std::max(std::abs(low), 1.0);
  const double rough = std::max((high - low) / kMostSteps, least_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
  // The allowance keeps a rounding error from adding a whole step.
  const double first = std::floor(low / step + 1e-6);
  const auto steps = std::max(std::lround(std::ceil(high / step - 1e-6) - first), 1L);
  Axis axis{axis_title(name, unit)};
  for (long at = 0; at <= steps; ++at) {
    const double value = (first + static_cast<double>(at)) * step;
    axis.ticks.push_back({value * unit.size, tick_label(value, step)});
  }
  axis.low = axis.ticks.front().value;
  axis.high = axis.ticks.back().value;
  return axis;
}

Axis fitting_axis(std::string_view name, const stats::Values& values, Unit (*unit_for)(double)) {
  const auto [low, high] = std::ranges::minmax(values);
  if (low > 0 && high > 100 * low) return logarithmic_axis(name, {low, high}, unit_for(std::sqrt(low * high)));
  const auto unit = unit_for(high);
  return linear_axis(name, {0, high}, unit, unit.size == 1 ? 1 : 0);
}

Axis settings_axis(std::string_view name, stats::Values values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  const bool logarithmic = values.front() > 0 && values.back() > 100 * values.front();
  Axis axis{std::string(name) + (logarithmic ? ", log scale" : ""), values.front(), values.back(), logarithmic};
  for (double last = -1; const double value : values) {
    if (axis.share(value) - last < 0.7 / kMostSteps) continue;
    last = axis.share(value);
    axis.ticks.push_back({value, fmt::format("{}", value)});
  }
  // So that no mark lies on the edge.
  std::tie(axis.low, axis.high) = std::pair(axis.value_at(-0.04), axis.value_at(1.04));
  return axis;
}

stats::Values heights(const std::vector<Series>& series) {
  stats::Values values;
  for (const auto& one : series) {
    for (const auto& point : one.points) {
      values.push_back(point.y);
      if (point.interval) values.insert(values.end(), {point.interval->low, point.interval->high});
    }
  }
  return values;
}

}  // namespace wisdom::report
