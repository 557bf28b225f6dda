#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "views/commands.hpp"
#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/provenance.hpp"
#include "views/tables.hpp"
#include "wisdom/analysis/failures.hpp"
#include "wisdom/analysis/findings.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kLongestOnPage = 400;

Tiles tiles_of(const AnalyzedCase& entry) {
  Tiles tiles;
  const std::array leading{metrics::find_metric("first_token"), metrics::find_metric("later_token"), &kFirstAnswer,
                           &kLoad};
  Metrics figures(leading.begin(), leading.end());
  std::ranges::copy_if(metrics_of(std::array{&entry}), std::back_inserter(figures),
                       [&](const Metric* metric) { return std::ranges::count(leading, metric) == 0; });
  for (const auto* metric : figures) {
    const auto value = entry.figure(*metric);
    if (!value) continue;
    auto& cell = tiles.cells.emplace_back(
        Cell{.text = metric->text(value->median), .below = {{name_for(*metric, {entry.result, 1}), Tone::strong}}});
    if (entry.comparison) cell.below.push_back(change_line(baseline_change(entry, *metric)));
    cell.below.push_back(aside(metric->meaning));
  }
  return tiles;
}

void add_inputs(Blocks& blocks, const AnalyzedCase& entry, std::size_t most) {
  const std::string noun(input_noun(*entry.result));
  std::vector<Selected> wanted{{"sentence", noun}, {"tokens"}, {"audio"}};
  for (const auto part : protocol::kPartNames) wanted.push_back({std::string(part), part_name(part, *entry.result)});
  wanted.insert(wanted.end(), {{"latency"}, {"output tokens"}});
  for (const auto name : protocol::kGenerationNames) wanted.push_back({spaced(name)});
  wanted.insert(wanted.end(), {{"answer"}, {"reference"}, {"reference's rank", "rank"}});
  auto table = select_columns(inputs_table(entry, most, kLongestOnPage), wanted);
  if (const auto all = entry.result->sentences.size(); most < all)
    table.caption = fmt::format("The first {} of {}. The workbook and run.json hold the rest.", most, all);
  blocks.emplace_back(Heading{"Each " + noun});
  blocks.emplace_back(std::move(table));
}

void add_findings(Blocks& blocks, const AnalyzedCase& entry) {
  const auto found = findings(*entry.result, entry.summary, LargestStage::named_already);
  if (!found.empty()) blocks.emplace_back(Heading{"Findings"});
  for (const auto& finding : found) blocks.emplace_back(Paragraph{finding});
}

void add_failure(Blocks& blocks, const record::Case& result) {
  const auto& failure = *result.failure;
  if (!failure.stages.empty()) {
    Facts stages;
    for (const auto& [stage, time] : failure.stages)
      stages.facts.emplace_back(stage_name(stage, result),
                                fmt::format("{}, {}", format_duration(time), meaning_of(stage)));
    blocks.insert(blocks.end(), {Heading{"How far the last process got"}, std::move(stages)});
  }
  if (failure.log) blocks.emplace_back(Verbatim{log_heading(result), *failure.log});
}

void add_attempts(Blocks& blocks, const record::Case& result) {
  if (result.attempts.empty()) return;
  Facts attempts;
  for (const auto& attempt : result.attempts) {
    attempts.facts.emplace_back(attempt.started.value_or(fmt::format("attempt {}", attempts.facts.size() + 1)),
                                fmt::format("{} in {}: {}", spaced(name_of(attempt.status)),
                                            spaced(attempt.failure.stage), attempt.failure.message));
  }
  blocks.insert(blocks.end(), {Heading{"Earlier attempts"}, std::move(attempts)});
}

Facts facts_of(const AnalyzedCase& entry) {
  const auto& result = *entry.result;
  const auto& info = result.model.info;
  Facts facts{{{"model", model_name(result)}}};
  auto& list = facts.facts;
  if (info.task) list.emplace_back("task", *info.task);
  if (info.architecture) list.emplace_back("architecture", *info.architecture);
  if (info.parameters) list.emplace_back("parameters", format_count(static_cast<double>(*info.parameters)));
  if (info.precision) list.emplace_back("computed in", *info.precision);
  if (result.candidates) list.emplace_back("candidates", std::to_string(result.candidates->count));
  if (result.log_file) list.emplace_back("log", *result.log_file + ", in the folder of the whole run's results");
  if (!result.model.files.empty() && !result.failure)
    list.emplace_back("page cache", entry.summary.cache + " (warm: the files are in memory already; cold: on disk)");
  list.insert(list.end(), result.labels.begin(), result.labels.end());
  for (auto& [name, value] : provenance(result)) {
    if (name != "--model" && value != "false") list.emplace_back(std::move(name), clip(value, kLongestOnPage));
  }
  return facts;
}

}  // namespace

void add_case_details(Blocks& blocks, const AnalyzedCase& entry, std::size_t most_inputs) {
  const auto& result = *entry.result;
  if (!result.failure) blocks.emplace_back(tiles_of(entry));
  for (const auto& note : notes(result)) blocks.emplace_back(Paragraph{"Note: " + note});
  if (result.expect_failure && !result.failure) {
    blocks.emplace_back(Paragraph{unexpected_pass_text("It", result), Tone::warning});
  }
  add_findings(blocks, entry);
  if (entry.comparison) {
    blocks.emplace_back(Heading{"Against the baseline"});
    add_changes(blocks, *entry.comparison);
  }
  if (result.failure) {
    add_failure(blocks, result);
  } else {
    add_waterfall(blocks, entry);
    add_profile(blocks, entry);
    add_processes(blocks, entry);
    add_latency_plots(blocks, entry);
    add_inputs(blocks, entry, most_inputs);
  }
  add_attempts(blocks, result);
  blocks.insert(blocks.end(), {Heading{"Settings and machine"}, facts_of(entry),
                               Verbatim{"To measure this case again:", case_command_line(result)}});
}

}  // namespace wisdom::report
