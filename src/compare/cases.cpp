#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "causes.hpp"
#include "common_inputs.hpp"
#include "deltas.hpp"
#include "differences.hpp"
#include "explain.hpp"
#include "gated.hpp"
#include "guards.hpp"
#include "wisdom/compare/answers.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::compare {
namespace {

using record::Case;
using Cases = std::vector<const Case*>;

/// The worst is the case's verdict, and leads its reasons.
void add_reason(CaseComparison& comparison, Verdict verdict, const std::string& reason) {
  auto& reasons = comparison.reasons;
  if (std::ranges::count(reasons, reason) == 0)
    reasons.insert(verdict > comparison.verdict ? reasons.begin() : reasons.end(), reason);
  comparison.verdict = std::max(comparison.verdict, verdict);
}

std::string ending(const Case& result) {
  const std::string_view message = result.failure->message;
  return fmt::format("{} in {}: {}", name_of(result.status), result.failure->stage,
                     message.substr(0, message.find('\n')));
}

bool are_paired(const Cases& baselines, const Case& result) {
  const auto& other = baselines.back()->pairing;
  return baselines.size() == 1 && result.pairing && other && other->id == result.pairing->id &&
         other->side != result.pairing->side;
}

/// Returns whether other hardware or threads were let through, which move the drift probe by themselves.
bool check_comparable(const Cases& baselines, const Case& result, const Rules& rules, CaseComparison& comparison) {
  const auto tested = comparison.paired ? result.pairing->vs : std::vector<std::string>();
  bool probe_differs = false;
  for (const auto* baseline : baselines) {
    for (const auto& [aspect, text, under_test] : find_mismatches(*baseline, result, tested)) {
      if (!under_test && std::ranges::count(rules.accepted, aspect) == 0) {
        add_reason(comparison, Verdict::not_comparable,
                   fmt::format("{}; --accept {} compares them all the same", text, aspect));
        continue;
      }
      if (baseline == baselines.back()) comparison.notes.push_back(text);
      probe_differs = probe_differs || aspect == "hardware" || aspect == "threads";
    }
  }
  return probe_differs;
}

/// Of each side, what one process took with all that goes with it.
double time_of_sample(const Case& before, const Case& after) {
  if (!before.elapsed || !after.elapsed) return 0;
  return metrics::in_ns(*before.elapsed) / static_cast<double>(before.processes.size()) +
         metrics::in_ns(*after.elapsed) / static_cast<double>(after.processes.size());
}

Design design_of(const Cases& baselines, const Case& result, bool paired, bool probe_differs) {
  Design design{.paired = paired,
                .probe_after = metrics::probe_times(result),
                .sample_ns = time_of_sample(*baselines.back(), result)};
  if (paired) {
    design.alpha /= result.pairing->looks;
    design.by_call = result.pairing->by_call;
    design.sequential = design.by_call && result.pairing->looks > 1;
  }
  if (paired || probe_differs) return design;
  consult_yardstick(design, baselines, result);
  for (const auto* baseline : baselines)
    std::ranges::copy(metrics::probe_times(*baseline), std::back_inserter(design.probe_before));
  return design;
}

void add_change(const Judged& judged, const Sides& sides, CaseComparison& comparison) {
  const auto& change = comparison.changes.emplace_back(judged.change);
  if (change.verdict == Verdict::pass) return;
  add_reason(comparison, change.verdict,
             change.verdict == Verdict::regression ? explain(change, sides.before(), sides.after) : judged.doubt);
  if (change.medians.name == metrics::kLatency.key && change.interval)
    comparison.sentences = slowest_sentences(sides.before(), sides.after);
}

void judge_figures(const Sides& sides, const Thresholds& thresholds, CaseComparison& comparison) {
  for (const auto* baseline : sides.baselines) comparison.processes_before += baseline->processes.size();
  comparison.processes_after = sides.after.processes.size();
  comparison.stages = stage_medians(sides.before(), sides.after);
  const auto suspect = [&](const Judged& judged) {
    if (judged.suspicion) comparison.suspicion = std::min(*judged.suspicion, comparison.suspicion.value_or(1));
  };

  const auto [gated, untestable, notes] = gated_figures(sides, thresholds);
  std::ranges::copy(notes, std::back_inserter(comparison.notes));
  for (const auto& reason : untestable) add_reason(comparison, Verdict::inconclusive, reason);
  for (const auto& judged : judge(gated, sides.design)) {
    suspect(judged);
    add_change(judged, sides, comparison);
  }

  auto guarded = judge_guards(sides, thresholds, comparison.changes);
  for (const auto& judged : guarded.suspects) {
    suspect(judged);
    if (judged.change.verdict == Verdict::regression) add_change(judged, sides, comparison);
  }
  comparison.unsettled = std::move(guarded.unsettled);
  std::ranges::move(guarded.notes, std::back_inserter(comparison.notes));
  if (auto note = inputs_that_slowed(sides, thresholds)) comparison.notes.push_back(std::move(*note));
}

/// The rules of an `ab` hold for its records, where no others are given.
Rules rules_for(const Case& result, bool paired, Rules rules) {
  if (paired && rules.thresholds.empty()) rules.thresholds = result.pairing->thresholds;
  if (paired && !rules.min_agreement) rules.min_agreement = result.pairing->min_agreement;
  return rules;
}

void compare_measured(const Cases& baselines, const Case& result, const Rules& given, const Suite& suite,
                      CaseComparison& comparison) {
  const auto& before = *baselines.back();
  comparison.paired = are_paired(baselines, result);
  const auto rules = rules_for(result, comparison.paired, given);
  const auto correction = correction_since(before, result);
  if (correction) comparison.notes.push_back(correction->note);
  if (correction && correction->other_work)
    return add_reason(comparison, Verdict::pass, "not compared: the baseline timed other work");
  // A case that never gave an answer has no inputs, machine or cache state to speak of.
  const bool probe_differs = !result.processes.empty() && check_comparable(baselines, result, rules, comparison);
  if (comparison.verdict == Verdict::not_comparable) return;
  if (result.failure) {
    add_reason(comparison, Verdict::regression, "it was ok, and is now " + ending(result));
    return;
  }
  std::ranges::copy(other_differences(before, result), std::back_inserter(comparison.notes));
  const auto answers =
      judge_answers(before, result, !correction && expects_same_answers(before, result), rules.min_agreement);
  if (answers.verdict != Verdict::pass) add_reason(comparison, answers.verdict, answers.reason);
  std::ranges::copy(answers.notes, std::back_inserter(comparison.notes));
  // Under `--vs`, other inputs are what is being tested.
  const auto common = comparison.paired ? CommonInputs() : common_inputs(baselines, result);
  std::ranges::copy(common.notes, std::back_inserter(comparison.notes));
  auto earlier = baselines;
  for (std::size_t at = 0; at + 1 < common.cases.size(); ++at) earlier[at] = &common.cases[at];
  const auto& later = common.cases.empty() ? result : common.cases.back();
  auto design = design_of(earlier, later, comparison.paired, probe_differs);
  if (!design.paired) design.suite = suite;
  judge_figures({earlier, later, design}, parse_thresholds(rules.thresholds), comparison);
  if (common.cases.empty() && !common.notes.empty())
    add_reason(comparison, Verdict::inconclusive, common.notes.front());
  if (comparison.paired) comparison.causes = find_causes(before, result, comparison.changes, comparison.notes);
  if (!comparison.changes.empty()) add_deltas(*earlier.back(), later, comparison);
}

}  // namespace

CaseComparison compare_cases(std::span<const Case* const> baselines, const Case& result, const Rules& rules,
                             const Suite& suite) {
  CaseComparison comparison{
      .id = result.id, .failed = failed_unexpectedly(result), .generated = result.model.generated};
  Cases measured;
  std::ranges::copy_if(baselines, std::back_inserter(measured),
                       [](const Case* baseline) { return !baseline->failure; });
  if (result.failure && !baselines.empty() && baselines.back()->failure) measured.clear();
  if (result.failure && !comparison.failed && measured.empty()) {
    add_reason(comparison, Verdict::pass, "fails, as expected: " + *result.expect_failure);
  } else if (!measured.empty()) {
    compare_measured(measured, result, rules, suite, comparison);
  } else if (!baselines.empty()) {
    add_reason(comparison, Verdict::inconclusive,
               "the baseline gives nothing to compare with: its status is " + ending(*baselines.back()));
  } else {
    add_reason(comparison, Verdict::pass, "new: no baseline has it");
  }
  if (comparison.failed && measured.empty())
    add_reason(comparison, Verdict::inconclusive, "its status is " + ending(result));
  if (!rules.budgets.empty() && !result.settings.budget.empty() && rules.budgets != result.settings.budget) {
    comparison.notes.push_back(
        fmt::format("--budget replaces the record's own: {}", fmt::join(result.settings.budget, ", ")));
  }
  for (const auto& reason :
       exceeded(result, parse_budgets(rules.budgets.empty() ? result.settings.budget : rules.budgets))) {
    add_reason(comparison, Verdict::regression, reason);
  }
  return comparison;
}

}  // namespace wisdom::compare
