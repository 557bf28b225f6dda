#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "html/pages.hpp"
#include "lead.hpp"
#include "wisdom/report/comparison_view.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

using compare::CaseComparison;
using compare::format_change;
using compare::Verdict;

constexpr std::size_t kMostCases = 200;
constexpr std::size_t kMostOpen = 3;

std::string_view meaning_of(Verdict verdict) {
  return std::array{"No tested figure got worse by enough to matter.",
                    "The measurements can neither show a slowdown nor rule one out.",
                    "The runs differ in something that would make a comparison misleading.",
                    "Something got worse by more than is allowed."}[static_cast<std::size_t>(verdict)];
}

Strips change_strips(const CaseComparison& comparison) {
  Strips strips;
  stats::Values shown{0};
  for (const auto& change : comparison.changes) {
    const auto& [name, before, after] = change.medians;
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

void add_steps(Blocks& blocks, const std::string& title, const std::vector<compare::Step>& steps) {
  if (steps.empty()) return;
  Grid grid{.head = {{{title}, number_head("baseline"), number_head("new"), number_head("difference")}}};
  for (const auto& [name, before, after] : steps) {
    grid.add({{name},
              time_cell(before),
              time_cell(after),
              number_cell(fmt::format("{}{}", after < before ? "−" : "+", format_ns(std::abs(after - before))),
                          after - before)});
  }
  blocks.emplace_back(std::move(grid));
}

void add_contrasts(Blocks& blocks, const CaseComparison& comparison) {
  if (comparison.contrasts.empty()) return;
  Grid grid{.head = {{{"beside the latency"}, number_head("baseline"), number_head("new"), number_head("difference")}}};
  for (const auto& contrast : comparison.contrasts) {
    const auto& [metric, before, after] = contrast;
    grid.add({{std::string(metric->name), {aside(metric->meaning)}},
              number_cell(metric->text(before), before),
              number_cell(metric->text(after), after),
              number_cell(contrast.change(), after - before)});
  }
  blocks.emplace_back(std::move(grid));
}

Grid overview(std::span<const CaseComparison> cases) {
  Grid grid{.caption = "The worst first.", .head = {{{"case"}, {"verdict"}, {"changes, and why"}}}};
  for (std::size_t number = 1; const auto& one : cases) {
    Cell why{one.reasons.empty() ? "" : one.reasons.front()};
    const auto changes = changes_text(one);
    if (why.text.empty()) {
      why.text = changes;
    } else if (!changes.empty()) {
      why.below = {{changes}};
    }
    grid.add({{.text = case_name(one), .link = number <= kMostCases ? fmt::format("#case-{}", number) : ""},
              toned_cell(marked_verdict(one.verdict)),
              std::move(why)});
    ++number;
  }
  return grid;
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
                           "explain; a pass rules out twice the threshold, or is too small to matter.",
                           design)),
         change_strips(comparison)});
  }
  for (const auto& note : comparison.notes) blocks.emplace_back(Paragraph{"Note: " + note});
  add_contrasts(blocks, comparison);
  add_steps(blocks, "sentences that slowed most", comparison.sentences);
  add_steps(blocks, "stage", comparison.stages);
}

std::string comparison_page(const compare::Comparison& comparison) {
  const std::span cases = comparison.cases;
  const auto verdict = marked_verdict(comparison.verdict);
  Page page{.title = "Comparison: " + spaced(name_of(comparison.verdict)),
            .subtitle = cases.size() == 1 ? case_name(cases.front()) : counted(cases.size(), "case"),
            .footer = "Compared by wisdom-bench"};
  Lead top{{{fmt::format("{}. {}", verdict.text, meaning_of(comparison.verdict)), verdict.tone}}};
  if (cases.size() == 1) {
    page.blocks = {std::move(top), Heading{"What changed"}};
    add_changes(page.blocks, cases.front());
    return to_html(page);
  }
  std::vector<Verdict> verdicts(cases.size());
  std::ranges::transform(cases, verdicts.begin(), &CaseComparison::verdict);
  top.lines.push_back({fmt::format("Of {} cases: {}.", cases.size(), count_verdicts(verdicts))});
  for (const auto& note : comparison.notes) top.lines.push_back({note});
  page.blocks = {std::move(top), overview(cases), Heading{"Each case"}};
  if (cases.size() > kMostCases)
    page.blocks.emplace_back(aside(fmt::format("The first {}. --format json has all.", kMostCases)));
  for (const auto& one : cases.first(std::min(cases.size(), kMostCases))) {
    const auto number = page.folds.size() + 1;
    auto& fold =
        page.folds.emplace_back(Fold{fmt::format("case-{}", number), case_name(one), marked_verdict(one.verdict)});
    fold.open = number <= kMostOpen && one.verdict != Verdict::pass;
    add_changes(fold.blocks, one);
  }
  return to_html(page);
}

}  // namespace wisdom::report
