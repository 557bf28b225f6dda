#include "views/comparison_tables.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "views/remarks.hpp"
#include "views/task_tables.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

using compare::CaseComparison;
using compare::format_change;
using compare::Verdict;

/// "latency +1.2%, load −3.0%, memory +0.1%"
std::string changes_text(const CaseComparison& comparison) {
  std::vector<std::string> changes;
  for (const auto& change : std::span(comparison.changes).first(std::min<std::size_t>(comparison.changes.size(), 3))) {
    changes.push_back(fmt::format("{} {}", change.medians.name, format_change(change.estimate)));
  }
  return fmt::format("{}", fmt::join(changes, ", "));
}

}  // namespace

Tone tone_of(Verdict verdict) {
  return verdict == Verdict::pass ? Tone::plain : verdict == Verdict::inconclusive ? Tone::warning : Tone::bad;
}

std::string title_of(const CaseComparison& comparison, const analysis::CaseNames& names) {
  return names(comparison.id) + (comparison.generated ? " (generated, random weights)" : "");
}

std::string gist(const CaseComparison& comparison) {
  return (comparison.reasons.empty() ? changes_text(comparison) : comparison.reasons.front()) +
         changed_scores(comparison);
}

std::string what_it_would_catch(const CaseComparison& comparison) {
  std::vector<std::string> changes;
  for (const auto& change : comparison.changes) {
    if (!change.detectable || change.medians.name.starts_with('"')) continue;
    auto& text = changes.emplace_back(fmt::format("{} {}", change.medians.name, format_change(*change.detectable)));
    const auto* metric = metrics::find_metric(change.medians.name);
    if (metric != nullptr && metric->floor > change.threshold * change.medians.before)
      text += fmt::format(" (under {} never counts)", metric->text(*metric->floor));
  }
  return changes.empty() ? ""
                         : fmt::format("The smallest that it would catch, 4 times in 5: {}.", fmt::join(changes, ", "));
}

Table verdict_table(std::span<const CaseComparison> cases, const analysis::CaseNames& names) {
  Table table{.columns = {{"case"}, {"verdict"}, {.name = "would catch", .spare = true}, {"why"}}};
  for (const auto& one : cases) {
    Cell why{gist(one)};
    if (!one.reasons.empty() && !one.changes.empty()) why.below = {{changes_text(one)}};
    const auto* first = one.changes.empty() || !one.changes.front().detectable ? nullptr : one.changes.data();
    Cell caught{first != nullptr ? fmt::format("{} {}", first->medians.name, format_change(*first->detectable))
                                 : "not tested"};
    table.add_row({{title_of(one, names)}, verdict_cell(one.verdict), std::move(caught), std::move(why)},
                  tone_of(one.verdict));
  }
  return table;
}

std::string provenance_line(const compare::Comparison& comparison) {
  const auto both = [&](const auto& text_of) {
    const std::string before = text_of(comparison.before), after = text_of(comparison.after);
    return before == after ? after : fmt::format("{} → {}", before, after);
  };
  const auto commit = [](const compare::Provenance& side) { return side.commit.value_or("none").substr(0, 12); };
  const auto time = [](const compare::Provenance& side) { return analysis::run_name({.started = side.started}); };
  const auto hardware = [](const compare::Provenance& side) {
    std::set<std::string> names;
    for (const auto& machine : side.machines) names.insert(analysis::hardware_name(machine));
    return names.empty() ? "an unknown machine" : fmt::format("{}", fmt::join(names, " and "));
  };
  auto text = fmt::format("Measured {}, on {}.", both(time), both(hardware));
  if (!comparison.before.commit && !comparison.after.commit) return text;
  return fmt::format("{}: {}. {}", comparison.before.commit == comparison.after.commit ? "Commit" : "Commits",
                     both(commit), text);
}

std::vector<std::string> warning_lines(const compare::Comparison& comparison, std::size_t most) {
  std::vector<std::string> lines;
  lines.reserve(comparison.before.warnings.size() + comparison.after.warnings.size());
  for (const auto& warning : comparison.before.warnings) lines.push_back("base: " + warning);
  for (const auto& warning : comparison.after.warnings) lines.push_back("new: " + warning);
  const auto names = analysis::CaseNames::of(comparison.cases);
  std::vector<Remarks> cases;
  cases.reserve(comparison.cases.size());
  for (const auto& one : comparison.cases) cases.push_back({names(one.id), one.warnings});
  for (const auto& [text, is_warning, places] : gather_remarks(cases)) {
    if (places.empty()) {
      lines.push_back(text);
    } else if (places.front() < most) {
      const auto others = places.size() > 1 ? fmt::format(" and {}", counted(places.size() - 1, "other case")) : "";
      lines.push_back(fmt::format("{}{}: {}", cases[places.front()].name, others, text));
    }
  }
  return lines;
}

std::vector<std::string> cause_lines(const CaseComparison& comparison) {
  std::vector<std::string> lines;
  for (std::string_view figure; const auto& cause : comparison.causes) {
    if (std::exchange(figure, cause.figure) == cause.figure) continue;
    lines.push_back(fmt::format("The largest part of the change in {} is the {} {}, which takes {} longer.", figure,
                                cause.kind, cause.medians.name, format_ns(cause.medians.after - cause.medians.before)));
  }
  return lines;
}

Table cause_table(const CaseComparison& comparison) {
  const auto& causes = comparison.causes;
  std::vector<compare::Medians> steps;
  steps.reserve(causes.size());
  for (const auto& [figure, kind, medians, share] : causes)
    steps.push_back({fmt::format("{} {}", kind, medians.name), medians.before, medians.after});
  auto table = step_table("By the profiles", steps);
  table.add_column({"of the change in"}, causes, [](const compare::Cause& cause) {
    return Cell{fmt::format("{}, {:.0f}%", cause.figure, 100 * cause.share)};
  });
  return table;
}

Table step_table(const std::string& title, const std::vector<compare::Medians>& steps) {
  Table table{.columns = {{title, Align::left, 48}, {"base"}, {"new"}, {"difference"}}};
  for (const auto& step : steps) {
    const auto& [name, before, after, words] = step;
    table.add_row({{clip(step.shown(), 120)},
                   time_cell(before),
                   time_cell(after),
                   number_cell(after - before, (after < before ? "−" : "+") + format_ns(std::abs(after - before)))});
  }
  return table;
}

}  // namespace wisdom::report
