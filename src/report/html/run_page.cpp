#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "html/pages.hpp"
#include "lead.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/failures.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kMostSentences = 1000;
constexpr std::size_t kFewestSentences = 20;
constexpr std::size_t kMostNamedCases = 3;
constexpr std::size_t kMostRemarks = 500;

std::string anchor_of(const Entry& entry) { return fmt::format("case-{}", entry.place + 1); }

/// The first few by name, linked to the first.
Cell cases_cell(const Survey& survey, const std::vector<const record::Case*>& cases) {
  Cell cell{.text = case_name(*cases.front()), .link = link_to(survey.entry_of(cases.front()))};
  for (std::size_t at = 1; at < std::min(cases.size(), kMostNamedCases); ++at)
    cell.below.push_back({case_name(*cases[at])});
  if (cases.size() > kMostNamedCases)
    cell.below.push_back({fmt::format("and {} more", cases.size() - kMostNamedCases)});
  return cell;
}

void add_failures(Blocks& blocks, const Survey& survey) {
  const auto groups = group_failures(*survey.run);
  const auto passes = unexpected_passes(*survey.run);
  if (groups.empty() && passes.empty()) return;
  blocks.emplace_back(Heading{"Failures, by cause"});
  Grid grid{.head = {{{"cause"}, {"expected"}, number_head("cases"), {"which"}, {"what to do"}}}};
  for (const auto& group : groups) {
    const auto tone = marked_outcome(*group.cases.front()).tone;
    grid.add({{.text = group.cause, .tone = tone},
              {group.expected ? "yes" : "no"},
              count_cell(group.cases.size()),
              cases_cell(survey, group.cases),
              {group.advice, {aside(fmt::format("It happened {}.", group.pattern))}}});
  }
  if (const auto command = rerun_command(survey)) {
    blocks.emplace_back(Verbatim{command->purpose, command->text});
  } else {
    blocks.emplace_back(Paragraph{"Nothing needs to be run again."});
  }
  if (!groups.empty()) blocks.emplace_back(std::move(grid));
  for (const auto* result : passes) {
    blocks.emplace_back(Paragraph{unexpected_pass_text(case_name(*result), *result), Tone::warning});
  }
}

void add_verdicts(Blocks& blocks, const Survey& survey) {
  Grid grid{.head = {{{"case"}, {"verdict"}, {"why"}}}};
  const auto add = [&](const compare::CaseComparison& comparison, Cell name) {
    if (comparison.verdict == compare::Verdict::pass) return;
    grid.add({std::move(name), toned_cell(marked_verdict(comparison.verdict)), {comparison.reasons.front()}});
  };
  for (const auto& entry : survey.entries) {
    if (entry.comparison) add(*entry.comparison, cases_cell(survey, {entry.result}));
  }
  for (const auto& gone : survey.gone) add(gone, {case_name(gone)});
  if (grid.groups.front().rows.empty()) return;
  blocks.emplace_back(Heading{"What doesn't pass against the baseline"});
  for (const auto& note : survey.comparison_notes) blocks.emplace_back(aside(note));
  blocks.emplace_back(std::move(grid));
}

void add_remarks(Blocks& blocks, const Survey& survey) {
  std::map<std::pair<bool, std::string>, std::vector<const record::Case*>> remarks;  // Warnings first.
  for (const auto& entry : survey.entries) {
    for (const auto& warning : entry.summary.warnings) remarks[{false, warning}].push_back(entry.result);
    for (const auto& note : notes(*entry.result)) remarks[{true, note}].push_back(entry.result);
  }
  if (remarks.empty()) return;
  Grid grid{.head = {{{"kind"}, {"what"}, {"cases"}}}};
  if (remarks.size() > kMostRemarks)
    grid.caption = fmt::format("The first {} of {}. The workbook has all.", kMostRemarks, remarks.size());
  for (std::size_t count = 0; const auto& [remark, cases] : remarks) {
    if (count++ == kMostRemarks) break;
    grid.add({toned_cell(remark.first ? Paragraph{"note"} : Paragraph{"warning", Tone::warning}),
              {clip(remark.second, 400)},
              cases_cell(survey, cases)});
  }
  blocks.insert(blocks.end(), {Heading{"Warnings and notes"}, std::move(grid)});
}

void add_machines(Blocks& blocks, const Survey& survey) {
  std::map<record::Machine, std::size_t> machines;
  for (const auto& result : survey.run->cases) {
    if (result.machine) ++machines[*result.machine];
  }
  if (machines.empty()) return;
  Facts facts;
  for (const auto& [machine, count] : machines) {
    facts.facts.emplace_back(
        machine.host, fmt::format("{} · {} · {} · {}", hardware_name(machine), format_bytes(machine.memory_bytes),
                                  machine.system, counted(count, "case")));
  }
  blocks.insert(blocks.end(), {Heading{"Where it ran"}, std::move(facts)});
}

void add_folds(Page& page, const Survey& survey) {
  const auto shown = std::span(survey.entries).first(std::min(survey.entries.size(), kMostFolds));
  page.blocks.emplace_back(Heading{"Each case"});
  if (shown.size() < survey.entries.size())
    page.blocks.emplace_back(
        aside(fmt::format("The first {} of {}. The workbook has all.", shown.size(), survey.entries.size())));
  for (const auto& entry : shown) {
    const auto latency = kLatency.value(entry);
    auto& fold = page.folds.emplace_back(
        Fold{anchor_of(entry),
             case_name(*entry.result),
             latency ? aside("latency " + kLatency.text(latency->median)) : marked_outcome(*entry.result),
             {Lead{lead(entry)}}});
    add_case(fold.blocks, entry, std::max(kMostSentences / shown.size(), kFewestSentences));
  }
}

std::string subtitle_of(const Survey& survey) {
  const auto& first = *survey.entries.front().result;
  std::vector<std::string> parts;
  if (survey.entries.size() == 1) {
    if (first.model.info.task) parts.push_back(*first.model.info.task);
    parts.push_back(backend_name(first));
    if (first.model.info.precision) parts.push_back(*first.model.info.precision);
    if (first.settings.device != "cpu") parts.push_back(device_name(first));
    if (first.settings.threads) parts.push_back(counted(static_cast<std::size_t>(*first.settings.threads), "thread"));
    if (first.machine) parts.push_back(first.machine->cpu);
  } else {
    parts.push_back(counted(survey.entries.size(), "case"));
  }
  parts.push_back(run_name(survey.run->origin));
  return fmt::format("{}", fmt::join(parts, " · "));
}

}  // namespace

std::string link_to(const Entry& entry) {
  return entry.place < kMostFolds ? fmt::format("{}#{}", entry.page, anchor_of(entry)) : entry.page;
}

Page page_of(const Survey& survey) {
  const auto& run = *survey.run;
  const auto models = by_model(run).size();
  const auto generated = std::ranges::find_if(run.cases, [](const auto& result) { return result.model.generated; });
  Page page{.title = models > 1 ? fmt::format("Benchmark of {} models", models)
                                : model_name(generated != run.cases.end() ? *generated : run.cases.front()),
            .subtitle = subtitle_of(survey),
            .home = survey.is_part() ? "../../report.html" : "",
            .blocks = {Lead{lead(survey)}},
            .footer = fmt::format("Measured by wisdom-bench {}", run.origin.version)};
  auto& blocks = page.blocks;
  if (survey.entries.size() == 1) {
    add_case(blocks, survey.entries.front(), kMostSentences);
  } else {
    for (const auto add :
         {add_matrix, add_failures, add_verdicts, add_sweeps, add_alternatives, add_remarks, add_machines})
      add(blocks, survey);
  }
  if (!run.origin.command.empty())
    blocks.emplace_back(Verbatim{"The whole run's command:", run_command_line(run.origin)});
  if (models == 1 && survey.entries.size() > 1) add_folds(page, survey);
  return page;
}

}  // namespace wisdom::report
