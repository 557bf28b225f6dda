#include "wisdom/analysis/figures.hpp"

#include <algorithm>

namespace wisdom::analysis {

Metrics metrics_of(std::span<const AnalyzedCase* const> entries) {
  auto shown = metrics::shown_in(
      {Group::latency, Group::generation, Group::audio, Group::score, Group::throughput, Group::load, Group::memory});
  std::erase_if(shown, [&](const Metric* metric) {
    return (metric->is_of_task() || metric == &kGpuMemory) &&
           std::ranges::none_of(entries, [&](const AnalyzedCase* entry) { return entry->figure(*metric).has_value(); });
  });
  return shown;
}

Metrics metrics_of(const AnalyzedRun& analyzed) {
  std::vector<const AnalyzedCase*> entries;
  entries.reserve(analyzed.entries.size());
  for (const auto& entry : analyzed.entries) entries.push_back(&entry);
  return metrics_of(entries);
}

BaselineChange baseline_change(const AnalyzedCase& entry, const Metric& metric) {
  const auto& comparison = *entry.comparison;
  const auto before = entry.before ? entry.before->of(metric) : std::nullopt;
  if (!before) return {.reason = "no baseline figure"};
  if (before->median <= 0) return {.reason = "it was 0"};
  const bool withheld =
      metric.is_of_task() && std::ranges::count(comparison.deltas, &metric, &compare::Delta::metric) == 0;
  if (comparison.changes.empty() || withheld) return {.verdict = compare::Verdict::not_comparable};
  for (const auto& change : comparison.changes) {
    if (change.medians.name == metric.key) return {change.estimate, change.verdict};
    if (change.medians.name == metric.inverse) return {1 / (1 + change.estimate) - 1, change.verdict};
  }
  return {entry.figure(metric)->median / before->median - 1, std::nullopt, "not tested"};
}

std::string_view meaning_of(protocol::Stage stage) { return metrics::stage_metric(stage).meaning; }

std::string_view input_noun(const record::Case& result) {
  if (result.medium) return result.medium == protocol::kAudio ? "clip" : "image";
  const bool tensors =
      result.model.info.task == "tensors" || !result.settings.input.empty() || !result.settings.shape.empty();
  return tensors ? "input" : "sentence";
}

std::string_view input_noun(std::span<const record::Case> cases) {
  const auto media = std::ranges::find_if(cases, [](const auto& result) { return result.medium.has_value(); });
  if (media == cases.end()) return "sentence";
  const auto alike = [&](const auto& result) { return result.failure || result.medium == media->medium; };
  return std::ranges::all_of(cases, alike) ? input_noun(*media) : "input";
}

std::string name_for(const Metric& metric, std::span<const record::Case> cases) {
  return &metric == &kLatency ? std::string(input_noun(cases)) + " latency" : std::string(metric.name);
}

std::string part_name(std::string_view part, const record::Case& result) {
  return std::string(result.medium && part == protocol::kPartNames.front() ? "preprocess" : part);
}

}  // namespace wisdom::analysis
