#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/core/threads.hpp"
#include "wisdom/metrics/summary.hpp"
#include "wisdom/stats/many_tests.hpp"

namespace wisdom::compare {
namespace {

using Earlier = std::vector<const record::Case*>;

/// Where we chose the back end, a new version of ours may choose another.
std::optional<std::string> change_of_backend(const Settings& before, const Settings& after) {
  const bool named = after.worker || before.worker || before.script || after.script;
  if (named || before.backend == after.backend || before.model != after.model) return std::nullopt;
  return fmt::format(
      "The baseline ran on {0} and this run on {1}, so a change may be the back end's. To stay on the baseline's, "
      "give --backend {0}.",
      before.backend, after.backend);
}

/// One that both sides have is said once.
std::vector<std::string> warnings_of(const Earlier& baselines, const record::Case& result) {
  auto later = metrics::summarize(result).warnings;
  if (baselines.empty()) return later;
  const auto earlier = metrics::summarize(*baselines.back()).warnings;
  std::vector<std::string> warnings;
  if (auto changed = change_of_backend(baselines.back()->settings, result.settings); changed && !result.pairing)
    warnings.push_back(std::move(*changed));
  for (const auto& warning : earlier) warnings.push_back((std::erase(later, warning) > 0 ? "" : "base: ") + warning);
  for (const auto& warning : later) warnings.push_back("new: " + warning);
  return warnings;
}

Provenance provenance_of(const record::Run& run) {
  Provenance side{.commit = run.origin.commit, .started = run.origin.started, .warnings = run.origin.warnings};
  for (const auto& result : run.cases) {
    if (result.machine && std::ranges::count(side.machines, *result.machine) == 0)
      side.machines.push_back(*result.machine);
  }
  return side;
}

/// With one error rate for them all.
std::vector<CaseComparison> compare_together(std::span<const Earlier> baselines, const record::Run& run,
                                             const Rules& rules, Suite& suite) {
  const auto is_ok = [](const record::Case* result) { return !result->failure; };
  std::vector<std::size_t> tested;
  for (std::size_t at = 0; at < run.cases.size(); ++at) {
    if (is_ok(&run.cases[at]) && std::ranges::any_of(baselines[at], is_ok)) tested.push_back(at);
  }
  suite.cases = std::max<std::size_t>(tested.size(), 1);
  std::vector<CaseComparison> cases(run.cases.size());
  const auto compare_one = [&](std::size_t at) {
    cases[at] = compare_cases(baselines[at], run.cases[at], rules, suite);
  };
  in_parallel(cases.size(), compare_one);
  stats::Values suspicions;
  suspicions.reserve(tested.size());
  for (const auto at : tested) suspicions.push_back(cases[at].suspicion.value_or(1));
  suite.cutoff = stats::discovery_cutoff(suspicions, kAlpha);
  // A case is judged by its most suspect figure, and its others then need only its own test.
  for (const auto at : tested) {
    if (cases[at].suspicion > suite.cutoff) compare_one(at);
  }
  in_parallel(cases.size(), [&](std::size_t at) { cases[at].warnings = warnings_of(baselines[at], run.cases[at]); });
  return cases;
}

}  // namespace

Comparison compare_runs(std::span<const record::Run> baselines, const record::Run& run, const Rules& rules) {
  const auto single = [](const record::Run& one) { return one.cases.size() == 1; };
  const bool whatever_the_ids = single(run) && std::ranges::all_of(baselines, single);
  std::map<std::string_view, std::vector<const record::Case*>> earlier;
  for (const auto& baseline : baselines) {
    for (const auto& result : baseline.cases)
      earlier[whatever_the_ids ? run.cases.front().id : result.id].push_back(&result);
  }

  std::vector<Earlier> of_each;
  for (const auto& result : run.cases) {
    of_each.push_back(std::move(earlier[result.id]));
    earlier.erase(result.id);
  }
  Suite suite;
  Comparison comparison{.cases = compare_together(of_each, run, rules, suite),
                        .before = provenance_of(baselines.back()),
                        .after = provenance_of(run)};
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

  const auto is_doubted = [&](const CaseComparison& one) { return !one.paired && one.suspicion > suite.cutoff; };
  if (const auto doubted = std::ranges::count_if(comparison.cases, is_doubted); doubted > 0) {
    comparison.notes.push_back(
        fmt::format("The {} cases share one error rate, so the slowdown of {} is too slight for a regression.",
                    suite.cases, doubted));
  }
  return comparison;
}

}  // namespace wisdom::compare
