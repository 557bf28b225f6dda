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
