#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/case_cells.hpp"
#include "views/commands.hpp"
#include "views/key_points.hpp"
#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/remarks.hpp"
#include "views/standings.hpp"
#include "views/tuning.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostInputs = 1000;
constexpr std::size_t kFewestInputs = 20;
constexpr std::size_t kMostRemarks = 500;
constexpr std::size_t kMostRanked = 16;

/// What is wrong stands above the chart, and what is only good to know below the table.
void add_answer(Blocks& blocks, const Standings& standings) {
  KeyPoints above{winner_lines(standings)}, below;
  for (auto& line : key_points(standings.analyzed))
    (line.tone == Tone::plain ? below : above).lines.push_back(std::move(line));
  blocks.emplace_back(std::move(above));
  add_standings(blocks, standings, kMostRanked);
  blocks.emplace_back(std::move(below));
}

void add_remarks(Blocks& blocks, const AnalyzedRun& analyzed) {
  auto table = remarks_table(analyzed, kMostRemarks);
  if (table.rows.empty()) return;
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
                entry.name,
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
    parts.push_back(engine_name(first));
    if (first.settings.device != "cpu") parts.push_back(device_name(first));
    if (first.settings.threads) parts.push_back(counted(static_cast<std::size_t>(*first.settings.threads), "thread"));
    if (first.machine) parts.push_back(first.machine->cpu);
  } else {
    parts.push_back(counted(analyzed.entries.size(), "case"));
    const auto alike = [&](const record::Case& other) {
      return !other.machine || hardware_name(*other.machine) == hardware_name(*first.machine);
    };
    if (first.machine && std::ranges::all_of(analyzed.run->cases, alike))
      parts.push_back(hardware_name(*first.machine));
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
            .footer = fmt::format("Measured by wisdom-bench {}", run.origin.version)};
  auto& blocks = page.blocks;
  if (analyzed.entries.size() == 1) {
    blocks.emplace_back(KeyPoints{key_points(analyzed)});
    add_case_details(blocks, analyzed.entries.front(), kMostInputs);
  } else {
    const Standings standings(analyzed);
    add_answer(blocks, standings);
    if (models > 1 || analyzed.entries.size() > kMostRanked) add_matrix(blocks, analyzed);
    for (const auto add : {add_failures, add_verdicts, add_sweeps}) add(blocks, analyzed);
    add_alternatives(blocks, analyzed, standings.alternatives);
    for (const auto add : {add_remarks, add_machines}) add(blocks, analyzed);
  }
  if (!run.origin.command.empty())
    blocks.emplace_back(Verbatim{"The whole run's command:", run_command_line(run.origin)});
  if (models == 1 && analyzed.entries.size() > 1) add_sections(page, analyzed);
  return page;
}

}  // namespace wisdom::report
