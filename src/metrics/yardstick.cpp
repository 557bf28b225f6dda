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

Stretches stretches_of(const record::Case& result) {
  Stretches all;
  const auto inputs = std::span(result.sentences).first(std::min(result.sentences.size(), kMostInputsForSlope));
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto readings = stats::logs(in_ns(result.processes[process].yardstick));
    for (std::size_t end = 1; end < readings.size(); ++end) {
      stats::Values medians;
      for (const auto& input : inputs) {
        const std::span samples = input.samples[process];
        const auto first = samples.size() * (end - 1) / (readings.size() - 1);
        const auto count = samples.size() * end / (readings.size() - 1) - first;
        if (count > 0) medians.push_back(stats::median(in_ns(samples.subspan(first, count))));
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
    if (process.yardstick.empty()) return {};
    times.push_back(std::max(stats::median(in_ns(process.yardstick)), 1.0));
  }
  return times;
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
