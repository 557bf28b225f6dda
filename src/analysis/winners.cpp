#include "wisdom/analysis/winners.hpp"

#include <cmath>

#include "wisdom/metrics/pairs.hpp"
#include "wisdom/stats/shift.hpp"

namespace wisdom::analysis {
namespace {

/// Each side of a pair of equals has this chance on each figure of a report.
constexpr double kWinnerAlpha = 0.005;
/// Two copies of one model may differ by this much for as long as their files lie where they do in memory.
constexpr double kLeastLead = 0.02;

/// Of the logarithm of the figure, from one to the other.
stats::Shift growth(const AnalyzedCase& from, const AnalyzedCase& to, const metrics::Metric& metric, double alpha) {
  const auto &before = *from.result, &after = *to.result;
  if (before.paired_run && before.paired_run == after.paired_run) {
    const auto ratios = metrics::closest_log_ratios(metric, before, after);
    if (const auto shift = ratios.empty() ? stats::Shift() : stats::paired_shift(ratios, alpha); shift.interval)
      return shift;
  }
  const auto logs_of = [&](const AnalyzedCase& entry) {
    return metric.logs(&metric == &metrics::kLatency ? entry.latencies : metric.values(*entry.result));
  };
  return stats::unpaired_shift(logs_of(from), logs_of(to), alpha);
}

}  // namespace

stats::Estimate speed_up(const AnalyzedCase& result, const AnalyzedCase& reference, const metrics::Metric& metric) {
  const auto shift = growth(result, reference, metric, compare::kAlpha);
  stats::Estimate times{.median = std::exp(shift.estimate)};
  if (shift.interval) times.interval = {std::exp(shift.interval->low), std::exp(shift.interval->high)};
  return times;
}

bool clearly_beats(const AnalyzedCase& one, const AnalyzedCase& other, const metrics::Metric& metric) {
  const bool more_wins = metric.direction == metrics::Direction::more_is_better;
  const auto& low = more_wins ? other : one;
  const auto& high = more_wins ? one : other;
  const double lead = high.figure(metric)->median - low.figure(metric)->median;
  // A score comes from the answers, and not from a sample.
  if (metric.of_process == nullptr) return lead > 0;
  if (lead <= std::max(kLeastLead * low.figure(metric)->median, metric.floor.value_or(0))) return false;
  return growth(low, high, metric, kWinnerAlpha).p <= kWinnerAlpha;
}

}  // namespace wisdom::analysis
