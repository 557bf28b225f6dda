#include "views/comparison_tables.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "views/task_tables.hpp"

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

std::string title_of(const CaseComparison& comparison) {
  return comparison.id + (comparison.generated ? " (generated, random weights)" : "");
}

std::string gist(const CaseComparison& comparison) {
  return (comparison.reasons.empty() ? changes_text(comparison) : comparison.reasons.front()) +
         changed_scores(comparison);
}

std::string what_it_would_catch(const CaseComparison& comparison) {
  std::vector<std::string> changes;
  for (const auto& change : comparison.changes) {
    if (change.detectable && !change.medians.name.starts_with('"'))
      changes.push_back(fmt::format("{} {}", change.medians.name, format_change(*change.detectable)));
  }
  return changes.empty() ? ""
                         : fmt::format("The smallest that it would catch, 4 times in 5: {}.", fmt::join(changes, ", "));
}

Table verdict_table(std::span<const CaseComparison> cases) {
  Table table{.columns = {{"case", Align::left, 60}, {"verdict"}, {"would catch"}, {"why"}}};
  for (const auto& one : cases) {
    Cell why{gist(one)};
    if (!one.reasons.empty() && !one.changes.empty()) why.below = {{changes_text(one)}};
    const auto* first = one.changes.empty() || !one.changes.front().detectable ? nullptr : one.changes.data();
    Cell caught{first != nullptr ? fmt::format("{} {}", first->medians.name, format_change(*first->detectable))
                                 : "not tested"};
    table.add_row({{title_of(one)}, verdict_cell(one.verdict), std::move(caught), std::move(why)},
                  tone_of(one.verdict));
  }
  return table;
}

std::string commits_line(const compare::Comparison& comparison) {
  if (!comparison.commit_before || !comparison.commit_after || comparison.commit_before == comparison.commit_after)
    return "";
  return fmt::format("Commits: {:.12} → {:.12}", *comparison.commit_before, *comparison.commit_after);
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
    table.add_row({{step.shown()},
                   time_cell(before),
                   time_cell(after),
                   number_cell(after - before, (after < before ? "−" : "+") + format_ns(std::abs(after - before)))});
  }
  return table;
}

}  // namespace wisdom::report
