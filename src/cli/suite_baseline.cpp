#include "suite_baseline.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "console.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/views/comparison_view.hpp"

namespace wisdom::cli {

std::vector<Flag> SuiteBaseline::flags() {
  return rule_flags(
      {{"--baseline", "RUN",
        "Compare with this stored run, measure again the cases that look slower, and exit as compare does",
        Times::at_most_once, group::kVerdict},
       accept_flag()});
}

std::optional<SuiteBaseline> SuiteBaseline::read(const Arguments& arguments) {
  const auto path = arguments.one("--baseline");
  if (!path) {
    for (const auto& flag : flags()) {
      if (arguments.has(flag.name))
        throw Error(Fault::input, fmt::format("{} is for a comparison", flag.name), "Name its run with --baseline.");
    }
    return std::nullopt;
  }
  const fs::path out = arguments.one("--out").value_or("");
  if (std::error_code absent; !arguments.has("--overwrite") &&
                              (fs::equivalent(*path, out, absent) || fs::equivalent(*path, out / "run.json", absent)))
    throw Error(Fault::input, "a run cannot be its own baseline", "Name an earlier run with --baseline.");
  SuiteBaseline read;
  read.rules_ = read_rules(arguments);
  read.rules_.budgets.clear();  // The cases carry them.
  read.baseline_ = record::read_run(*path);
  return read;
}

void SuiteBaseline::measure_suspects_again(std::span<const suite::Planned> cases, suite::CaseStore& store,
                                           const Execute& execute) const {
  std::map<std::string_view, const record::Case*> earlier;
  for (const auto& result : baseline_.cases) earlier[result.id] = &result;
  if (cases.size() == 1 && baseline_.cases.size() == 1) earlier[cases.front().job.id] = baseline_.cases.data();
  std::vector<suite::Planned> found;
  std::map<std::string, std::string> findings;
  for (const auto& planned : cases) {
    const auto before = earlier.find(planned.job.id);
    const auto* result = store.find(planned.job.id);
    if (before == earlier.end() || result == nullptr) continue;
    // Each further try would be another chance to slip through.
    if (result->first_finding) continue;
    const auto comparison = compare::compare_cases({&before->second, 1}, *result, rules_);
    if (!comparison.suspicion) continue;
    const std::string_view finding = (comparison.reasons.empty() ? comparison.notes : comparison.reasons).front();
    findings[planned.job.id] = finding.substr(0, finding.find(", but"));
    found.emplace_back(planned).job.settings.processes *= 2;
  }
  if (!found.empty())
    tell({report::Paragraph{fmt::format("Measuring again what looks slower: {}.", counted(found.size(), "case"))}});
  execute(found);
  for (const auto& [id, finding] : findings) {
    if (interrupted()) break;
    auto result = *store.find(id);
    result.first_finding = finding;
    store.keep(std::move(result));
  }
}

void SuiteBaseline::judge(const record::Run& run, const Arguments& arguments, suite::ResultsFolder& folder,
                          Outcome& outcome) {
  // What was left out on purpose has not gone missing.
  if (arguments.has("--only") || arguments.has("--shard")) {
    std::set<std::string_view> ids;
    for (const auto& result : run.cases) ids.insert(result.id);
    std::erase_if(baseline_.cases, [&](const record::Case& result) { return !ids.contains(result.id); });
  }
  comparison_ = compare::compare_runs({&baseline_, 1}, run, rules_);
  for (auto& one : comparison_.cases) {
    const auto result = std::ranges::find(run.cases, one.id, &record::Case::id);
    if (result != run.cases.end() && result->first_finding)
      one.notes.push_back("it was measured again, since the first time gave " + *result->first_finding);
  }
  const auto verdict = outcome_of(comparison_, arguments, &folder);
  outcome.figures.emplace_back(report::Heading{"Against the baseline"});
  append(outcome.figures, report::comparison_view(comparison_, kVerdictsOnScreen));
  outcome.code = verdict.code;
  outcome.save = [save_run = outcome.save, save_comparison = verdict.save] {
    auto document = save_run();
    append(document, save_comparison());
    return document;
  };
}

}  // namespace wisdom::cli
