#include "guards.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

namespace wisdom::compare {
namespace {

constexpr double kGuardThreshold = 0.5;
constexpr double kNotableForInput = 0.2;

/// By the reports' figure, which pools all calls, and so sees a rare slow one before a test of processes can.
std::optional<std::string> apparent_rise(const metrics::Metric& metric, double threshold, const Sides& sides) {
  const auto before = metric.estimate(sides.before());
  const auto after = metric.estimate(sides.after);
  if (!before || !after || after->median - before->median <= std::max(threshold * before->median, *metric.floor))
    return std::nullopt;
  return fmt::format("{} went from {} to {}, but the samples are too few to tell that from chance", metric.key,
                     metric.text(before->median), metric.text(after->median));
}

Verdict verdict_of_owner(const metrics::Metric& guard, std::span<const Change> changes) {
  const auto found =
      std::ranges::find_if(changes, [&](const Change& change) { return change.medians.name == guard.guarded_with; });
  return found == changes.end() ? Verdict::pass : found->verdict;
}

double usual_log_ratio(const Gated& input) {
  return input.log_ratios.empty() ? std::log(input.shown.after / input.shown.before) : stats::median(input.log_ratios);
}

}  // namespace

Guarded judge_guards(const Sides& sides, const Thresholds& thresholds, std::span<const Change> changes) {
  std::vector<std::pair<const metrics::Metric*, double>> guards;
  std::vector<Gated> testable;
  for (const auto* metric : metrics::gated_metrics()) {
    if (metric->guarded_with.empty() || thresholds.contains(metric->key) || sides.timed_differently(*metric) ||
        verdict_of_owner(*metric, changes) == Verdict::regression)
      continue;
    const double threshold = std::max(kGuardThreshold, thresholds.find(metric->guarded_with)->second);
    guards.emplace_back(metric, threshold);
    if (auto figure = sides.figure(*metric, threshold)) testable.push_back(std::move(*figure));
  }
  const auto all = judge(testable, sides.design);
  Guarded guarded;
  for (const auto& [metric, threshold] : guards) {
    const auto judged =
        std::ranges::find_if(all, [&, key = metric->key](const Judged& one) { return one.change.medians.name == key; });
    const auto interval = judged == all.end() ? std::nullopt : judged->change.interval;
    std::optional<std::string> note;
    if (judged != all.end() && judged->suspicion) {
      guarded.suspects.push_back(*judged);
      if (!judged->doubt.empty()) note = judged->doubt;
    } else if (!interval || interval->high >= threshold) {
      note = apparent_rise(*metric, threshold, sides);
      if (note) guarded.unsettled.push_back(metric);
    }
    if (note && verdict_of_owner(*metric, changes) == Verdict::pass) guarded.notes.push_back(*note);
  }
  return guarded;
}

std::optional<std::string> inputs_that_slowed(const Sides& sides, const Thresholds& thresholds) {
  if (thresholds.contains(kEachSentence) || sides.timed_differently(metrics::kLatency)) return std::nullopt;
  std::vector<Gated> inputs;
  for (std::size_t at = 0; at < sides.after.sentences.size(); ++at) {
    if (auto input = sides.input(at, kNotableForInput)) inputs.push_back(std::move(*input));
  }
  if (inputs.size() < 2) return std::nullopt;
  std::ranges::stable_sort(inputs, std::greater(), usual_log_ratio);
  const double bound = std::max(usual_log_ratio(inputs[inputs.size() / 2]), 0.0) + std::log1p(kNotableForInput);
  const double alpha = sides.design.alpha / static_cast<double>(inputs.size() * sides.design.suite.cases);
  std::erase_if(inputs, [&](const Gated& input) {
    return usual_log_ratio(input) <= bound || input.shown.after - input.shown.before <= input.floor ||
           sharp_p(input) > alpha;
  });
  if (inputs.empty()) return std::nullopt;
  const auto& worst = inputs.front();
  return fmt::format(
      "{} slowed by {} ({} → {}){}, unlike the rest; --threshold {}=20% gates each input", worst.shown.name,
      format_change(std::expm1(usual_log_ratio(worst))).substr(1), format_ns(worst.shown.before),
      format_ns(worst.shown.after),
      inputs.size() > 1 ? fmt::format(", and {} by less", counted(inputs.size() - 1, "other input")) : "",
      kEachSentence);
}

}  // namespace wisdom::compare
