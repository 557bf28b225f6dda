#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "views/case_cells.hpp"
#include "views/comparison_tables.hpp"
#include "views/key_points.hpp"
#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/task_tables.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using compare::CaseComparison;
using compare::format_change;
using compare::Verdict;

constexpr std::size_t kMostCases = 200;
constexpr std::size_t kMostOpen = 3;

std::string_view verdict_meaning(Verdict verdict) {
  return std::array{"No tested figure got worse by enough to matter.",
                    "The measurements can neither show a slowdown nor rule one out.",
                    "The runs differ in something that would make a comparison misleading.",
                    "Something got worse by more than is allowed."}[static_cast<std::size_t>(verdict)];
}

Strips change_strips(const CaseComparison& comparison) {
  Strips strips;
  stats::Values shown{0};
  for (const auto& change : comparison.changes) {
    const auto& [name, before, after, words] = change.medians;
    const auto& interval = change.interval;
    const auto verdict = marked_verdict(change.verdict);
    strips.rows.push_back(
        {.name = fmt::format("{}: {}", name.starts_with('"') ? name : spaced(name), verdict.text),
         .meaning = fmt::format("{} → {}; threshold {}", format(change.quantity, before),
                                format(change.quantity, after), format_change(change.threshold)),
         .value = format_change(change.estimate),
         .detail = interval ? fmt::format("{} to {}", format_change(interval->low), format_change(interval->high))
                            : "no interval",
         .tone = verdict.tone,
         .whisker = interval,
         .point = change.estimate,
         .limit = change.threshold});
    shown.insert(shown.end(), {change.estimate, 1.1 * change.threshold, -change.threshold / 4});
    if (interval) shown.insert(shown.end(), {interval->low, interval->high});
  }
  strips.axis = linear_axis("change; right is worse", {std::ranges::min(shown), std::ranges::max(shown)}, {"%", 0.01});
  return strips;
}

void add_causes(Blocks& blocks, const CaseComparison& comparison) {
  if (comparison.causes.empty()) return;
  Strips strips;
  double longest = 0;
  for (const auto& [figure, kind, medians, share] : comparison.causes) {
    const double growth = medians.after - medians.before;
    strips.rows.push_back(
        {.name = medians.name,
         .meaning = fmt::format("{}; {} → {}", kind, format_ns(medians.before), format_ns(medians.after)),
         .value = "+" + format_ns(growth),
         .detail = fmt::format("{:.0f}% of the change in {}", 100 * share, spaced(figure)),
         .bar = stats::Interval{0, growth}});
    longest = std::max(longest, growth);
  }
  strips.axis = linear_axis("time added", {0, longest}, time_unit(longest));
  blocks.insert(
      blocks.end(),
      {Heading{"What accounts for it"},
       aside("From profiles of both sides. The same time may count for an operator, for the function that calls it, "
             "and for the layer around both."),
       std::move(strips)});
}

void add_differences(Blocks& blocks, Table table) {
  if (table.rows.empty()) return;
  table.columns[*table.find("base")].name = "baseline";
  blocks.emplace_back(std::move(table));
}

Table linked_verdicts(std::span<const CaseComparison> cases, const CaseNames& names) {
  auto table =
      select_columns(verdict_table(cases, names),
                     {{"case"}, {"verdict"}, {"would catch", "smallest it would catch"}, {"why", "changes, and why"}});
  table.caption = "The worst first.";
  for (std::size_t at = 0; at < std::min(cases.size(), kMostCases); ++at)
    table.columns.front().cells[at].link = fmt::format("#case-{}", at + 1);
  return table;
}

}  // namespace

void add_changes(Blocks& blocks, const CaseComparison& comparison) {
  const auto tone = comparison.verdict == Verdict::pass ? Tone::plain : marked_verdict(comparison.verdict).tone;
  for (const auto& reason : comparison.reasons) blocks.emplace_back(Paragraph{reason, tone});
  if (!comparison.changes.empty()) {
    const auto design = comparison.paired
                            ? counted(comparison.processes_after, "pair") + " of processes that took turns"
                            : fmt::format("{} before and {} after", counted(comparison.processes_before, "process"),
                                          comparison.processes_after);
    blocks.insert(
        blocks.end(),
        {aside(fmt::format("From {}. The diamond is the likeliest change, the line its interval, and the dashes "
                           "the threshold. A regression is a change past the threshold that chance cannot "
                           "explain; a pass rules out twice the threshold, or is too small to matter. {}",
                           design, kWhatAChangeIs)),
         change_strips(comparison)});
  }
  if (auto text = what_it_would_catch(comparison); !text.empty()) blocks.emplace_back(Paragraph{std::move(text)});
  for (const auto& note : comparison.notes) blocks.emplace_back(Paragraph{"Note: " + note});
  for (const auto& warning : comparison.warnings) blocks.emplace_back(Paragraph{"Warning: " + warning, Tone::warning});
  add_causes(blocks, comparison);
  auto deltas = delta_table(comparison);
  deltas.columns.front().name = "beside the latency";
  add_differences(blocks, std::move(deltas));
  add_differences(blocks, step_table("sentences that slowed most", comparison.sentences));
  add_differences(blocks, step_table("stage", comparison.stages));
}

void add_verdicts(Blocks& blocks, const AnalyzedRun& analyzed) {
  std::vector<CaseComparison> cases;
  std::vector<std::string> links;
  for (const auto& entry : analyzed.entries) {
    if (!entry.comparison || entry.comparison->verdict == Verdict::pass) continue;
    cases.push_back(*entry.comparison);
    links.push_back(link_to(entry));
  }
  std::ranges::copy_if(analyzed.gone, std::back_inserter(cases),
                       [](const CaseComparison& gone) { return gone.verdict != Verdict::pass; });
  if (cases.empty()) return;
  auto table = verdict_table(cases, CaseNames::of(analyzed.run->cases));
  for (std::size_t at = 0; auto& link : links) table.columns.front().cells[at++].link = std::move(link);
  blocks.emplace_back(Heading{"What doesn't pass against the baseline"});
  for (const auto& note : analyzed.comparison_notes) blocks.emplace_back(aside(note));
  blocks.emplace_back(std::move(table));
}

Page page_of(const compare::Comparison& comparison) {
  const std::span cases = comparison.cases;
  const auto verdict = marked_verdict(comparison.verdict);
  const auto names = CaseNames::of(cases);
  Page page{.title = "Comparison: " + spaced(name_of(comparison.verdict)),
            .subtitle = cases.size() == 1 ? title_of(cases.front(), names) : counted(cases.size(), "case"),
            .footer = "Compared by wisdom-bench"};
  KeyPoints top{{{fmt::format("{}. {}", verdict.text, verdict_meaning(comparison.verdict)), verdict.tone}}};
  const auto add_context = [&] {
    const auto warnings = warning_lines(comparison, kMostOpen);
    for (const auto& line : warnings) top.lines.push_back({"Warning: " + line, Tone::warning});
    top.lines.push_back(aside(provenance_line(comparison)));
  };
  if (cases.size() == 1) {
    for (auto& line : cause_lines(cases.front())) top.lines.push_back({std::move(line)});
    add_context();
    page.blocks = {std::move(top), Heading{"What changed"}};
    auto without_warnings = cases.front();
    without_warnings.warnings.clear();
    add_changes(page.blocks, without_warnings);
    return page;
  }
  std::vector<Verdict> verdicts(cases.size());
  std::ranges::transform(cases, verdicts.begin(), &CaseComparison::verdict);
  top.lines.push_back({fmt::format("Of {} cases: {}.", cases.size(), count_verdicts(verdicts))});
  if (!cases.empty() && cases.front().verdict != Verdict::pass)
    top.lines.push_back({fmt::format("The worst is “{}”: {}", title_of(cases.front(), names), gist(cases.front()))});
  for (const auto& note : comparison.notes) top.lines.push_back({note});
  add_context();
  page.blocks = {std::move(top), linked_verdicts(cases, names), Heading{"Each case"}};
  if (cases.size() > kMostCases)
    page.blocks.emplace_back(aside(fmt::format("The first {}. --format json has all.", kMostCases)));
  for (const auto& one : cases.first(std::min(cases.size(), kMostCases))) {
    const auto number = page.sections.size() + 1;
    auto& section = page.sections.emplace_back(
        Section{fmt::format("case-{}", number), title_of(one, names), marked_verdict(one.verdict)});
    section.open = number <= kMostOpen && one.verdict != Verdict::pass;
    add_changes(section.blocks, one);
  }
  return page;
}

}  // namespace wisdom::report
