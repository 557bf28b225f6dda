#include "wisdom/analysis/analyzed_run.hpp"

#include <map>

#include "wisdom/analysis/case_names.hpp"
#include "wisdom/analysis/names.hpp"
#include "wisdom/core/threads.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::analysis {
namespace {

void add_baseline(AnalyzedRun& analyzed, const record::Run& baseline) {
  std::map<std::string_view, AnalyzedCase*> by_id;
  for (auto& entry : analyzed.entries) by_id[entry.result->id] = &entry;
  auto comparison = compare::compare_runs(std::span(&baseline, 1), *analyzed.run, {});
  for (auto& one : comparison.cases) {
    if (const auto found = by_id.find(one.id); found != by_id.end()) {
      found->second->comparison = std::move(one);
    } else {
      analyzed.gone.push_back(std::move(one));
    }
  }
  if (baseline.cases.size() == 1 && analyzed.entries.size() == 1)
    by_id[baseline.cases.front().id] = &analyzed.entries.front();
  for (const auto& before : baseline.cases) {
    if (!before.failure && by_id.contains(before.id)) by_id[before.id]->before = metrics::summarize(before);
  }
  analyzed.comparison_notes = std::move(comparison.notes);
  analyzed.baseline = run_name(baseline.origin);
}

/// Where we chose the back end, cases can differ in it although their ids don't.
std::string id_with_backend(const record::Case& result) {
  const auto& settings = result.settings;
  const bool chosen =
      settings.model && !settings.worker && !settings.script && result.id.find(" backend=") == std::string::npos;
  return chosen ? result.id + " backend=" + settings.backend : result.id;
}

void add_names(AnalyzedRun& analyzed, bool several_models) {
  const auto names = CaseNames::of(analyzed.run->cases, id_with_backend);
  for (auto& entry : analyzed.entries)
    entry.name =
        names(id_with_backend(*entry.result)) + (several_models && entry.result->model.generated ? " (generated)" : "");
}

}  // namespace

AnalyzedRun analyze(const record::Run& run, const record::Run* baseline) {
  AnalyzedRun analyzed{.run = &run, .whole_cases = run.cases.size()};
  analyzed.entries.reserve(run.cases.size());
  for (const auto& result : run.cases) {
    analyzed.entries.push_back({&result});
    if (result.failure) continue;
    for (const auto& sentence : result.sentences) {
      for (const auto& samples : sentence.samples) analyzed.whole_samples += samples.size();
    }
  }
  in_parallel(run.cases.size(), [&](std::size_t at) {
    analyzed.entries[at].summary = metrics::summarize(run.cases[at]);
    if (!run.cases[at].failure) analyzed.entries[at].latencies = metrics::kLatency.values(run.cases[at]);
  });
  const auto models = by_model(run);
  for (const auto& model : models) {
    for (std::size_t place = 0; const auto* result : model.cases) {
      auto& entry = analyzed.entries[static_cast<std::size_t>(result - run.cases.data())];
      entry.place = place++;
      if (models.size() > 1) entry.folder = model.folder;
    }
  }
  add_names(analyzed, models.size() > 1);
  if (baseline != nullptr) add_baseline(analyzed, *baseline);
  return analyzed;
}

AnalyzedRun part_of(const AnalyzedRun& whole, std::span<const record::Case* const> cases, const record::Run& part) {
  AnalyzedRun analyzed{
      .run = &part, .baseline = whole.baseline, .whole_cases = whole.whole_cases, .whole_samples = whole.whole_samples};
  for (std::size_t at = 0; at < cases.size(); ++at) {
    auto& entry = analyzed.entries.emplace_back(whole.entry_of(cases[at]));
    entry.result = &part.cases[at];
    entry.folder.clear();
  }
  add_names(analyzed, false);
  return analyzed;
}

}  // namespace wisdom::analysis
