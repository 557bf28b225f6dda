#include "sides.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "wisdom/metrics/pairs.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/metrics/yardstick.hpp"

namespace wisdom::compare {
namespace {

/// Fills in the samples of both sides, and their medians. False if a side has none.
bool take_samples(Gated& figure, const Sides& sides, const auto& values_of) {
  figure.after = values_of(sides.after);
  for (const auto* baseline : sides.baselines) {
    if (auto values = values_of(*baseline); !values.empty()) figure.baselines.push_back(std::move(values));
  }
  if (figure.after.empty() || figure.baselines.empty()) return false;
  figure.shown.before = stats::median(pooled(figure.baselines));
  figure.shown.after = stats::median(figure.after);
  return true;
}

double usual_reading(std::span<const record::Case* const> baselines) {
  std::vector<stats::Values> earlier;
  for (const auto* baseline : baselines) earlier.push_back(metrics::yardstick_times(*baseline));
  return stats::median(pooled(earlier));
}

/// Turns each latency into what it would have been at the baselines' usual reading.
void take_out_drift(Gated& latency, const Sides& sides) {
  const double usual = usual_reading(sides.baselines);
  const auto steadied = [&](const record::Case* side) {
    auto values = metrics::latencies_over_yardstick(*side);
    for (auto& value : values) value *= usual;
    return values;
  };
  std::ranges::transform(sides.baselines, latency.baselines.begin(), steadied);
  latency.after = steadied(&sides.after);
  latency.yardstick_change = std::expm1(sides.design.yardstick_shift);
}

}  // namespace

void consult_yardstick(Design& design, std::span<const record::Case* const> baselines, const record::Case& after) {
  // Below that, the ratio would vary more than the latency does.
  constexpr double kLeastSlope = 0.5;
  // For runs too steady to show it. A model that outgrows the caches suffers more from a neighbour than the yardstick.
  constexpr double kAssumedSlope = 3;
  std::vector cases(baselines.begin(), baselines.end());
  cases.push_back(&after);
  const auto has_it = [&](const record::Case* side) {
    return side->yardstick_version == after.yardstick_version && !metrics::yardstick_times(*side).empty();
  };
  if (!after.yardstick_version || !std::ranges::all_of(cases, has_it)) return;
  const auto slope = metrics::yardstick_slope(cases);
  if (slope && *slope <= kLeastSlope) return;
  design.by_yardstick = slope.has_value();
  design.yardstick_shift = std::log(stats::median(metrics::yardstick_times(after)) / usual_reading(baselines));
  design.machine_shift = design.yardstick_shift * std::max(slope.value_or(kAssumedSlope), 1.0);
}

std::optional<Gated> Sides::figure(const metrics::Metric& metric, double threshold) const {
  Gated figure{{std::string(metric.key)}, metric.quantity, threshold, *metric.floor};
  if (!take_samples(figure, *this, [&](const record::Case& side) { return metric.values(side); })) return std::nullopt;
  if (design.by_yardstick && &metric == &metrics::kLatency) take_out_drift(figure, *this);
  if (!design.paired) return figure;
  figure.log_ratios = (design.by_call ? metrics::closest_log_ratios : metrics::log_ratios)(metric, before(), after);
  return figure.log_ratios.empty() ? std::nullopt : std::optional(std::move(figure));
}

std::optional<Gated> Sides::input(std::size_t at, double threshold) const {
  const auto& sentence = after.sentences[at];
  Gated figure{{name_of_input(sentence)}, metrics::kLatency.quantity, threshold, *metrics::kLatency.floor};
  const auto latencies_in = [&](const record::Case& side) {
    const bool same = at < side.sentences.size() && same_input(side.sentences[at], sentence);
    return same ? metrics::latencies(side.sentences[at]) : stats::Values();
  };
  if (!take_samples(figure, *this, latencies_in)) return std::nullopt;
  if (!design.paired) return figure;
  if (figure.after.size() != figure.baselines.front().size()) return std::nullopt;
  if (design.by_call) figure.log_ratios = metrics::call_by_call(before().sentences[at], sentence);
  if (figure.log_ratios.empty()) {
    std::ranges::transform(stats::logs(figure.after), stats::logs(figure.baselines.front()),
                           std::back_inserter(figure.log_ratios), std::minus());
  }
  return figure;
}

bool Sides::timed_differently(const metrics::Metric& metric) const {
  using enum metrics::Group;
  const auto differs = [&](const record::Case* side) {
    return side->paired_run.has_value() != after.paired_run.has_value();
  };
  return metric.group != load && metric.group != stage && metric.group != memory &&
         std::ranges::any_of(baselines, differs);
}

std::string name_of_input(const record::Sentence& sentence) { return fmt::format("\"{}\"", input_text(sentence, 40)); }

}  // namespace wisdom::compare
