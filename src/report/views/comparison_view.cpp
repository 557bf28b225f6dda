#include "wisdom/report/views/comparison_view.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/comparison_tables.hpp"
#include "views/phrases.hpp"
#include "views/task_tables.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using compare::CaseComparison;
using compare::format_change;
using compare::Verdict;

Paragraph verdict_line(const compare::Comparison& comparison) {
  const auto& cases = comparison.cases;
  std::vector<std::string> counts;
  for (const auto verdict : {Verdict::regression, Verdict::not_comparable, Verdict::inconclusive, Verdict::pass}) {
    const auto count = std::ranges::count(cases, verdict, &CaseComparison::verdict);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, spaced(name_of(verdict))));
  }
  const auto detail =
      cases.size() == 1 ? gist(cases.front()) : fmt::format("of {} cases, {}", cases.size(), fmt::join(counts, ", "));
  return {fmt::format("{}: {}", spaced(name_of(comparison.verdict)), detail),
          comparison.verdict == Verdict::pass ? Tone::good : tone_of(comparison.verdict)};
}

Table figure_table(const CaseComparison& comparison) {
  const auto design = comparison.paired
                          ? counted(comparison.processes_after, "pair")
                          : fmt::format("{} and {} processes", comparison.processes_before, comparison.processes_after);
  Table table{.columns = {{design},
                          {"base", Align::right},
                          {"new", Align::right},
                          {"change", Align::right},
                          {"interval", Align::right},
                          {"threshold", Align::right},
                          {"verdict"}}};
  for (const auto& change : comparison.changes) {
    const auto& [name, before, after, words] = change.medians;
    const auto& interval = change.interval;
    table.add_row(
        {{name},
         number_cell(before, format(change.quantity, before)),
         number_cell(after, format(change.quantity, after)),
         number_cell(change.estimate, format_change(change.estimate)),
         {interval ? fmt::format("{} to {}", format_change(interval->low), format_change(interval->high)) : "none"},
         number_cell(change.threshold, fmt::format("{:.3g}%", 100 * change.threshold)),
         {std::string(name_of(change.verdict))}},
        tone_of(change.verdict));
    if (before > 0 && std::abs(after / before - 1 - change.estimate) > 0.02) table.notes = {kWhatAChangeIs};
  }
  return table;
}

void add_lines(Document& document, std::string_view label, std::span<const std::string> lines, Tone tone) {
  std::string text;
  for (const auto& line : lines) text += fmt::format("{}{}{}", text.empty() ? "" : "\n", label, line);
  if (!text.empty()) document.emplace_back(Paragraph{text, tone});
}

/// All but the first reason, which stands in the verdict line or the overview.
void add_details(Document& document, const CaseComparison& comparison, const CaseNames& names) {
  document.emplace_back(Heading{title_of(comparison, names)});
  if (!comparison.changes.empty()) document.emplace_back(figure_table(comparison));
  if (auto text = what_it_would_catch(comparison); !text.empty())
    document.emplace_back(Paragraph{std::move(text), Tone::quiet});
  if (!comparison.causes.empty()) document.emplace_back(cause_table(comparison));
  if (!comparison.deltas.empty()) document.emplace_back(delta_table(comparison));
  const bool load_in_doubt = std::ranges::any_of(comparison.changes, [](const auto& change) {
    return change.verdict != Verdict::pass && change.interval &&
           (change.medians.name == "load" || change.medians.name == "first_answer");
  });
  if (load_in_doubt) document.emplace_back(step_table("Stages", comparison.stages));
  if (!comparison.sentences.empty())
    document.emplace_back(step_table("Sentences that slowed most", comparison.sentences));
  if (comparison.reasons.size() > 1)
    add_lines(document, "also: ", std::span(comparison.reasons).subspan(1), tone_of(comparison.verdict));
  add_lines(document, "note: ", comparison.notes, Tone::plain);
}

Table overview(std::span<const CaseComparison> cases, std::size_t most, const CaseNames& names) {
  auto table = verdict_table(cases.first(std::min(cases.size(), most)), names);
  if (cases.size() > most)
    table.notes = {fmt::format("… and {} more, none of them worse; --out writes them all", cases.size() - most)};
  return table;
}

}  // namespace

Document comparison_view(const compare::Comparison& comparison, std::size_t most_cases) {
  Document document{verdict_line(comparison)};
  const std::span cases = comparison.cases;
  const auto names = CaseNames::of(cases);
  if (cases.size() == 1) add_lines(document, "", cause_lines(cases.front()), Tone::strong);
  if (cases.size() > 1) document.emplace_back(overview(cases, most_cases, names));
  for (const auto& one : cases.first(std::min(cases.size(), most_cases))) {
    const bool says_more = !one.changes.empty() || one.reasons.size() > 1 || !one.notes.empty();
    if (says_more && (cases.size() == 1 || one.verdict != Verdict::pass || !one.notes.empty()))
      add_details(document, one, names);
  }
  document.emplace_back(aside(provenance_line(comparison)));
  add_lines(document, "", comparison.notes, Tone::quiet);
  return document;
}

Document comparison_warnings(const compare::Comparison& comparison, std::size_t most_cases) {
  Document document;
  add_lines(document, "warning: ", warning_lines(comparison, most_cases), Tone::warning);
  return document;
}

}  // namespace wisdom::report
