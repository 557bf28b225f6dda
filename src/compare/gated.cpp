#include "gated.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::compare {
namespace {

using record::Case;
using Baselines = std::span<const Case* const>;

/// Fills in the samples of both sides, and their medians. False if a side has none, or a pair lacks its half.
bool take_samples(Gated& figure, Baselines baselines, const Case& result, bool paired, const auto& values_of) {
  figure.after = values_of(result);
  for (const auto* baseline : baselines) {
    if (auto values = values_of(*baseline); !values.empty()) figure.baselines.push_back(std::move(values));
  }
  if (figure.after.empty() || figure.baselines.empty()) return false;
  figure.shown.before = stats::median(pooled(figure.baselines));
  figure.shown.after = stats::median(figure.after);
  return !paired || figure.after.size() == figure.baselines.front().size();
}

/// The test goes by processes, but what it shows must be what the case's report does.
void show_case_values(Medians& shown, const metrics::Metric& metric, Baselines baselines, const Case& result) {
  stats::Values earlier;
  for (const auto* baseline : baselines) {
    if (!metric.values(*baseline).empty()) earlier.push_back(metric.estimate(*baseline)->median);
  }
  shown.before = stats::median(earlier);
  shown.after = metric.estimate(result)->median;
}

std::string not_measured(std::string_view name) { return fmt::format("{} was not measured on both sides", name); }

std::string why_untestable(const metrics::Metric& metric, Baselines baselines, const Case& result) {
  const auto in_process = [](const Case& side) { return metrics::timed_calls(side) / side.processes.size(); };
  const auto earlier = in_process(*baselines.back());
  const auto later = in_process(result);
  if (std::min(earlier, later) >= metric.fewest_calls) return not_measured(metric.key);
  const auto in_pass = metrics::calls_in_pass(later < metric.fewest_calls ? result : *baselines.back());
  return fmt::format(
      "{} has a threshold, but its test takes {} timed calls in each process, and {}; --repeats {} gives enough",
      metric.key, metric.fewest_calls,
      earlier == later ? fmt::format("both sides have {}", later)
                       : fmt::format("the baseline has {} and the new run {}", earlier, later),
      (metric.fewest_calls + in_pass - 1) / in_pass);
}

}  // namespace

GatedFigures gated_figures(Baselines baselines, const Case& result, const Thresholds& thresholds, bool paired) {
  GatedFigures figures;
  for (const auto* metric : metrics::gated_metrics()) {
    const auto threshold = thresholds.find(metric->key);
    if (threshold == thresholds.end()) continue;
    Gated figure{{threshold->first}, metric->quantity, threshold->second, *metric->floor};
    if (!take_samples(figure, baselines, result, paired, [&](const Case& side) { return metric->values(side); })) {
      figures.untestable.push_back(why_untestable(*metric, baselines, result));
      continue;
    }
    if (!metric->is_median()) show_case_values(figure.shown, *metric, baselines, result);
    figures.testable.push_back(std::move(figure));
  }
  const auto each = thresholds.find(kEachSentence);
  for (std::size_t at = 0; each != thresholds.end() && at < result.sentences.size(); ++at) {
    const auto& sentence = result.sentences[at];
    const auto latencies_in = [&](const Case& side) {
      const bool same = at < side.sentences.size() && same_input(side.sentences[at], sentence);
      return same ? metrics::latencies(side.sentences[at]) : stats::Values();
    };
    const auto name = fmt::format("\"{}\"", input_text(sentence, 40));
    Gated figure{{name}, metrics::kLatency.quantity, each->second, *metrics::kLatency.floor};
    if (take_samples(figure, baselines, result, paired, latencies_in)) {
      figures.testable.push_back(std::move(figure));
    } else {
      figures.untestable.push_back(not_measured(name));
    }
  }
  return figures;
}

}  // namespace wisdom::compare
