#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "wisdom/compare/comparison.hpp"

namespace wisdom::compare {

Comparison compare_runs(std::span<const record::Run> baselines, const record::Run& run, const Rules& rules) {
  const auto single = [](const record::Run& one) { return one.cases.size() == 1; };
  const bool whatever_the_ids = single(run) && std::ranges::all_of(baselines, single);
  std::map<std::string_view, std::vector<const record::Case*>> earlier;
  for (const auto& baseline : baselines) {
    for (const auto& result : baseline.cases)
      earlier[whatever_the_ids ? run.cases.front().id : result.id].push_back(&result);
  }

  Comparison comparison;
  for (const auto& result : run.cases) {
    comparison.cases.push_back(compare_cases(earlier[result.id], result, rules));
    earlier.erase(result.id);
  }
  for (const auto& gone : baselines.back().cases) {
    if (!earlier.contains(gone.id)) continue;
    comparison.cases.push_back(
        {.id = gone.id,
         .verdict = gone.failure ? Verdict::pass : Verdict::regression,
         .reasons = {gone.failure ? "gone, and wasn't ok before" : "it was ok, and is now missing"},
         .generated = gone.model.generated});
  }
  std::ranges::stable_sort(comparison.cases, std::greater(), &CaseComparison::verdict);
  comparison.verdict = comparison.cases.front().verdict;

  const auto tested = std::ranges::count_if(comparison.cases, [](const auto& one) { return !one.changes.empty(); });
  if (tested > 1) {
    comparison.notes.push_back(
        fmt::format("Each case is tested by itself, so among {} unchanged ones expect up to {:.2g} false alarms. "
                    "Confirm one with `ab`.",
                    tested, static_cast<double>(tested) * kAlpha));
  }
  return comparison;
}

}  // namespace wisdom::compare
