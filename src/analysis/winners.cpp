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

/// Of the logarithm of the figure, from `before` to `after`.
stats::Shift growth(const record::Case& before, const record::Case& after, const metrics::Metric& metric,
                    double alpha) {
  if (before.paired_run && before.paired_run == after.paired_run) {
    const auto ratios = metrics::closest_log_ratios(metric, before, after);
    if (const auto shift = ratios.empty() ? stats::Shift() : stats::paired_shift(ratios, alpha); shift.interval)
      return shift;
  }
  return stats::unpaired_shift(metric.logs(metric.values(before)), metric.logs(metric.values(after)), alpha);
}

}  // namespace

stats::Estimate speed_up(const record::Case& result, const record::Case& reference, const metrics::Metric& metric) {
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
  return growth(*low.result, *high.result, metric, kWinnerAlpha).p <= kWinnerAlpha;
}

}  // namespace wisdom::analysis
