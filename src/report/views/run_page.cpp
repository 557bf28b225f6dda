#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/case_cells.hpp"
#include "views/commands.hpp"
#include "views/key_points.hpp"
#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/tuning.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostInputs = 1000;
constexpr std::size_t kFewestInputs = 20;
constexpr std::size_t kMostRemarks = 500;

void add_remarks(Blocks& blocks, const AnalyzedRun& analyzed) {
  std::map<std::pair<bool, std::string>, std::vector<const record::Case*>> remarks;  // Warnings first.
  for (const auto& entry : analyzed.entries) {
    for (const auto& warning : entry.summary.warnings) remarks[{false, warning}].push_back(entry.result);
    for (const auto& note : notes(*entry.result)) remarks[{true, note}].push_back(entry.result);
  }
  if (remarks.empty()) return;
  Table table{.columns = {{"kind"}, {"what"}, {"cases"}}};
  if (remarks.size() > kMostRemarks)
    table.caption = fmt::format("The first {} of {}. The workbook has all.", kMostRemarks, remarks.size());
  for (const auto& [remark, cases] : remarks) {
    if (table.rows.size() == kMostRemarks) break;
    table.add_row({toned_cell(remark.first ? Paragraph{"note"} : Paragraph{"warning", Tone::warning}),
                   {clip(remark.second, 400)},
                   cases_cell(analyzed, cases)});
  }
  blocks.emplace_back(Heading{"Warnings and notes"});
  blocks.emplace_back(std::move(table));
}

void add_machines(Blocks& blocks, const AnalyzedRun& analyzed) {
  std::map<record::Machine, std::size_t> machines;
  for (const auto& result : analyzed.run->cases) {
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

void add_sections(Page& page, const AnalyzedRun& analyzed) {
  const auto shown = std::span(analyzed.entries).first(std::min(analyzed.entries.size(), kMostSections));
  page.blocks.emplace_back(Heading{"Each case"});
  if (shown.size() < analyzed.entries.size())
    page.blocks.emplace_back(
        aside(fmt::format("The first {} of {}. The workbook has all.", shown.size(), analyzed.entries.size())));
  for (const auto& entry : shown) {
    const auto latency = entry.figure(kLatency);
    auto& section = page.sections.emplace_back(
        Section{anchor_of(entry),
                case_name(*entry.result),
                latency ? aside("latency " + kLatency.text(latency->median)) : marked_outcome(*entry.result),
                {KeyPoints{key_points(entry)}}});
    add_case_details(section.blocks, entry, std::max(kMostInputs / shown.size(), kFewestInputs));
  }
}

std::string subtitle_of(const AnalyzedRun& analyzed) {
  const auto& first = *analyzed.entries.front().result;
  std::vector<std::string> parts;
  if (analyzed.entries.size() == 1) {
    if (first.model.info.task) parts.push_back(*first.model.info.task);
    parts.push_back(backend_name(first));
    if (first.model.info.precision) parts.push_back(*first.model.info.precision);
    if (first.settings.device != "cpu") parts.push_back(device_name(first));
    if (first.settings.threads) parts.push_back(counted(static_cast<std::size_t>(*first.settings.threads), "thread"));
    if (first.machine) parts.push_back(first.machine->cpu);
  } else {
    parts.push_back(counted(analyzed.entries.size(), "case"));
  }
  parts.push_back(run_name(analyzed.run->origin));
  return fmt::format("{}", fmt::join(parts, " · "));
}

}  // namespace

Page page_of(const AnalyzedRun& analyzed) {
  const auto& run = *analyzed.run;
  if (run.origin.tuning) return tuning_page(run);
  const auto models = by_model(run).size();
  const auto generated = std::ranges::find_if(run.cases, [](const auto& result) { return result.model.generated; });
  Page page{.title = models > 1 ? fmt::format("Benchmark of {} models", models)
                                : model_name(generated != run.cases.end() ? *generated : run.cases.front()),
            .subtitle = subtitle_of(analyzed),
            .home = analyzed.is_part() ? "../../report.html" : "",
            .blocks = {KeyPoints{key_points(analyzed)}},
            .footer = fmt::format("Measured by wisdom-bench {}", run.origin.version)};
  auto& blocks = page.blocks;
  if (analyzed.entries.size() == 1) {
    add_case_details(blocks, analyzed.entries.front(), kMostInputs);
  } else {
    for (const auto add :
         {add_matrix, add_failures, add_verdicts, add_sweeps, add_alternatives, add_remarks, add_machines})
      add(blocks, analyzed);
  }
  if (!run.origin.command.empty())
    blocks.emplace_back(Verbatim{"The whole run's command:", run_command_line(run.origin)});
  if (models == 1 && analyzed.entries.size() > 1) add_sections(page, analyzed);
  return page;
}

}  // namespace wisdom::report
