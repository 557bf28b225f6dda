#include "gated.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/metrics/repeats.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::compare {
namespace {

using record::Case;
using Baselines = std::span<const Case* const>;

constexpr double kNotableDrift = 0.01;

/// The test goes by processes, and a reader may have the reports' figure in mind.
std::string pooled_note(const metrics::Metric& metric, const Case& before, const Case& after) {
  const auto text_of = [&](const Case& side) {
    const auto estimate = metric.estimate(side);
    return estimate ? metric.text(estimate->median) : "none";
  };
  return fmt::format(
      "{} is here the median of each process's own; of all calls together, as in the reports, it is {} → {}",
      metric.key, text_of(before), text_of(after));
}

std::string not_measured(std::string_view name) { return fmt::format("{} was not measured on both sides", name); }

std::string why_untestable(const metrics::Metric& metric, Baselines baselines, const Case& result) {
  const auto in_process = [](const Case& side) { return metrics::timed_calls(side) / side.processes.size(); };
  const auto earlier = in_process(*baselines.back());
  const auto later = in_process(result);
  if (std::min(earlier, later) >= metric.fewest_calls) {
    const bool in_new = !metric.values(result).empty();
    if (!in_new && metric.values(*baselines.back()).empty()) return not_measured(metric.key);
    return fmt::format("{}: the {} lacks it, since its worker or its version gave none", not_measured(metric.key),
                       in_new ? "baseline" : "new run");
  }
  const auto in_pass = metrics::calls_in_pass(later < metric.fewest_calls ? result : *baselines.back());
  return fmt::format(
      "{} has a threshold, but its test takes {} timed calls in each process, and {}; --repeats {} gives enough",
      metric.key, metric.fewest_calls,
      earlier == later ? fmt::format("both sides have {}", later)
                       : fmt::format("the baseline has {} and the new run {}", earlier, later),
      (metric.fewest_calls + in_pass - 1) / in_pass);
}

/// A server that we didn't start has no load or memory, which only a threshold of the user's own still asks for.
bool applies(const metrics::Metric& metric, double threshold, const Case& before, const Case& after) {
  const auto lacks = [&](const Case& side) {
    return backends::is_served(side.settings) && metric.values(side).empty();
  };
  return threshold != metric.default_threshold || (!lacks(before) && !lacks(after));
}

bool cache_outlives_process(const Case& side) {
  const auto cached = metrics::cached_answers(side);
  return cached && cached->outlives_process;
}

/// For a cache that saves too little to be called one.
std::optional<std::string> slower_first_calls(const Case& before, const Case& after) {
  const auto earlier = metrics::kFirstCall.estimate(before);
  const auto later = metrics::kFirstCall.estimate(after);
  if (!earlier || !later || later->median < std::max(1.5 * earlier->median, 1e6)) return std::nullopt;
  if (metrics::kLatency.estimate(after)->median > 1.1 * metrics::kLatency.estimate(before)->median) return std::nullopt;
  return fmt::format(
      "an input's first call went from {} to {}, unlike its repeats; --threshold first_call=5% gates that",
      format_ns(earlier->median), format_ns(later->median));
}

}  // namespace

GatedFigures gated_figures(const Sides& sides, const Thresholds& thresholds) {
  const auto baselines = sides.baselines;
  const auto& result = sides.after;
  GatedFigures figures;
  const bool cached = metrics::cached_answers(result) || metrics::cached_answers(*baselines.back());
  for (const auto* metric : metrics::gated_metrics()) {
    // Repeats say nothing about a model behind a cache.
    const bool implied = metric == &metrics::kFirstCall && cached && !thresholds.contains(metric->key);
    const auto threshold = thresholds.find(implied ? metrics::kLatency.key : metric->key);
    if (threshold == thresholds.end()) continue;
    if (implied && (cache_outlives_process(result) || cache_outlives_process(*baselines.back()))) {
      figures.untestable.emplace_back(
          "answers seem cached on disk, so most processes never ran the model; turn that cache off");
      continue;
    }
    if (!applies(*metric, threshold->second, *baselines.back(), result)) continue;
    if (sides.timed_differently(*metric)) {
      figures.untestable.emplace_back(
          "only one side was run with --paired, whose calls are timed otherwise, so they are not judged");
      continue;
    }
    std::vector alike(baselines.begin(), baselines.end());
    if (metric == &metrics::kMemory)
      std::erase_if(alike, [&](const Case* side) { return metrics::memory_taken_differently(*side, result); });
    if (alike.empty()) {
      figures.notes.emplace_back(
          "memory has no verdict: one side's includes the worker's other processes, which the other's version didn't "
          "count");
      continue;
    }
    auto figure = Sides{alike, result, sides.design}.figure(*metric, threshold->second);
    const bool testable = figure.has_value();
    if (implied) {
      figures.notes.push_back(
          fmt::format("first calls take over 20 times as long as repeats, as with a cache or a runtime that compiles "
                      "for each shape, {}",
                      testable ? "so they are judged too" : "but one side lacks them, so only the repeats are judged"));
    } else if (!testable) {
      figures.untestable.push_back(why_untestable(*metric, baselines, result));
    }
    if (!testable) continue;
    if (std::abs(figure->yardstick_change.value_or(0)) >= kNotableDrift) {
      figures.notes.push_back(
          fmt::format("the yardstick's time moved by {} between the runs, and the change of latency allows for that",
                      format_change(*figure->yardstick_change)));
    }
    if (!metric->is_median()) figures.notes.push_back(pooled_note(*metric, *baselines.back(), result));
    figures.testable.push_back(std::move(*figure));
  }
  if (const auto note = slower_first_calls(*baselines.back(), result);
      note && !cached && !thresholds.contains(metrics::kFirstCall.key))
    figures.notes.push_back(*note);
  const auto each = thresholds.find(kEachSentence);
  if (each == thresholds.end() || sides.timed_differently(metrics::kLatency)) return figures;
  for (std::size_t at = 0; at < result.sentences.size(); ++at) {
    if (auto figure = sides.input(at, each->second)) {
      figures.testable.push_back(std::move(*figure));
    } else {
      figures.untestable.push_back(not_measured(name_of_input(result.sentences[at])));
    }
  }
  return figures;
}

}  // namespace wisdom::compare
