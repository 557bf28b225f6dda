#include "wisdom/metrics/yardstick.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

/// Of consecutive readings: how far they must move together, as a share, for the machine to count as unsteady.
constexpr double kLeastDrift = 0.02;
constexpr std::size_t kMostInputsForSlope = 16;

/// Logarithms, with a value for each stretch of passes between two readings.
struct Stretches {
  stats::Values before, after, latency;
};

/// Those that lie between the reading `end` and the one before it.
std::span<const Duration> samples_until(std::size_t end, std::size_t readings, std::span<const Duration> samples) {
  const auto first = samples.size() * (end - 1) / (readings - 1);
  return samples.subspan(first, samples.size() * end / (readings - 1) - first);
}

Stretches stretches_of(const record::Case& result) {
  Stretches all;
  const auto inputs = std::span(result.sentences).first(std::min(result.sentences.size(), kMostInputsForSlope));
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto readings = stats::logs(in_ns(result.processes[process].yardstick));
    for (std::size_t end = 1; end < readings.size(); ++end) {
      stats::Values medians;
      for (const auto& input : inputs) {
        const auto samples = samples_until(end, readings.size(), input.samples[process]);
        if (!samples.empty()) medians.push_back(stats::median(in_ns(samples)));
      }
      if (medians.size() < inputs.size()) continue;
      all.before.push_back(readings[end - 1]);
      all.after.push_back(readings[end]);
      all.latency.push_back(std::log(stats::geometric_mean(medians)));
    }
  }
  return all;
}

/// The sum of the products of their deviations.
double moved_together(const stats::Values& one, const stats::Values& other) {
  if (one.empty()) return 0;
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0) - std::reduce(one.begin(), one.end()) *
                                                                              std::reduce(other.begin(), other.end()) /
                                                                              static_cast<double>(one.size());
}

}  // namespace

stats::Values yardstick_times(const record::Case& result) {
  stats::Values times;
  for (const auto& process : result.processes) {
    if (process.yardstick.size() < 2) return {};
    times.push_back(std::max(stats::median(in_ns(process.yardstick)), 1.0));
  }
  return times;
}

stats::Values latencies_over_yardstick(const record::Case& result) {
  stats::Values latencies;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto readings = stats::logs(in_ns(result.processes[process].yardstick));
    stats::Values medians;
    for (const auto& input : result.sentences) {
      stats::Values ratios;
      for (std::size_t end = 1; end < readings.size(); ++end) {
        const double reading = std::exp((readings[end - 1] + readings[end]) / 2);
        for (const auto sample : samples_until(end, readings.size(), input.samples[process]))
          ratios.push_back(in_ns(sample) / reading);
      }
      medians.push_back(stats::median(std::move(ratios)));
    }
    latencies.push_back(stats::geometric_mean(medians));
  }
  return latencies;
}

std::optional<double> yardstick_slope(std::span<const record::Case* const> cases) {
  double with_latency = 0;
  double with_next = 0;  // A reading's own noise is not in the next one, so it doesn't flatten the slope.
  double count = 0;
  for (const auto* result : cases) {
    const auto [before, after, latency] = stretches_of(*result);
    with_latency += (moved_together(before, latency) + moved_together(after, latency)) / 2;
    with_next += moved_together(before, after);
    count += static_cast<double>(latency.size());
  }
  return with_next > count * kLeastDrift * kLeastDrift ? std::optional(with_latency / with_next) : std::nullopt;
}

}  // namespace wisdom::metrics
