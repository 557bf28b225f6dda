#include "wisdom/metrics/summary.hpp"

#include <algorithm>

#include "warnings.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

SentenceSummary summarize_sentence(const record::Sentence& sentence) {
  SentenceSummary summary{.latency = stats::estimate(latencies(sentence))};
  for (const auto& [name, medians] : sentence.parts) {
    if (!medians.empty()) summary.parts[name] = stats::median(in_ns(medians));
  }
  for (const auto& [name, medians] : sentence.generation) {
    if (!medians.empty()) summary.generation[name] = stats::median(in_ns(medians));
  }
  return summary;
}

}  // namespace

std::optional<stats::Estimate> Summary::of(const Metric& metric) const {
  const auto found = figures.find(&metric);
  return found == figures.end() ? std::nullopt : std::optional(found->second);
}

std::string cache_state(const record::Case& result) {
  const auto& asked = result.settings.cache;
  if (unexpected_resident_share(result)) return "not " + asked;
  const bool checked =
      std::ranges::all_of(result.processes, [](const auto& process) { return process.resident_share.has_value(); });
  return starts_cold(result.settings) && !checked ? "unverified" : asked;
}

Summary summarize(const record::Case& result) {
  Summary summary{.probe = stats::estimate(probe_times(result)), .cache = cache_state(result)};
  for (const auto& metric : table()) {
    if (const auto estimate = metric.estimate(result)) summary.figures[&metric] = *estimate;
  }
  for (const auto stage : protocol::kStages) {
    if (const auto estimate = summary.of(stage_metric(stage))) summary.stages[stage] = *estimate;
  }
  for (const auto& [stage, steps] : step_times(result)) {
    for (const auto& [name, times] : steps) summary.steps[stage][name] = *stats::estimate(times);
  }
  for (const auto& sentence : result.sentences) summary.sentences.push_back(summarize_sentence(sentence));
  if (const auto count = timed_calls(result); count > 0) {
    const auto p50 = summary.of(kP50);
    summary.calls = {count, p50 ? p50->median : stats::median(call_latencies(result))};
  }
  summary.warnings = find_warnings(result, summary);
  return summary;
}

}  // namespace wisdom::metrics
