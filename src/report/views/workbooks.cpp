#include "views/workbooks.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "views/commands.hpp"
#include "views/key_points.hpp"
#include "views/phrases.hpp"
#include "views/standings.hpp"
#include "views/tables.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

/// A run with more raw samples than this has no sheet of them, nor have its models.
constexpr std::size_t kMostSamples = 100'000;
constexpr std::size_t kMostBars = 30;
constexpr std::size_t kMostChartedCases = 6;

Table run_terms(const Metrics& figures, std::size_t samples_left_out) {
  std::vector<std::pair<std::string, std::string>> terms;
  const auto add = [&](std::string_view term, std::string_view meaning) { terms.emplace_back(term, meaning); };
  for (const auto* metric : figures) add(metric->term(), metric->meaning);
  add("median, in Summary", "The sentence latency.");
  add("95% low, 95% high", kIntervalMeaning);
  for (const auto* metric : metrics::shown_in({Group::calls})) add(metric->term(), metric->meaning);
  for (const auto stage : protocol::kStages) {
    const auto* server = protocol::server_stage(name_of(stage));
    add(spaced(name_of(stage)), fmt::format("The stage of {}.{}", meaning_of(stage),
                                            server != nullptr ? fmt::format(" For a server: {}.", server->until) : ""));
  }
  add("tokenize, forward, decode",
      "The parts of one call: text to tokens, the model itself, and its outputs to an answer.");
  add("reason", "Why a figure of that row is empty. A case that isn't ok has no figures, whatever it had measured.");
  add("Excel's limits",
      "A sheet is cut after 1,048,000 rows and a text after 32,000 bytes, with a note where that happens.");
  if (samples_left_out > 0) {
    add("raw samples",
        fmt::format("Left out: the run has {}, and a workbook takes {}. run.json has all, and `wisdom-bench "
                    "report` on one model's folder counts only that model's.",
                    samples_left_out, kMostSamples));
  }
  return terms_table(terms);
}

Table summary_sheet(const AnalyzedRun& analyzed) {
  const Standings standings(analyzed);
  auto summary = ranked_table(standings, analyzed.entries.size());
  summary.name = "Summary";
  summary.units = Units::in_headers;
  auto lines = analyzed.entries.size() > 1 ? winner_lines(standings) : std::vector<Paragraph>();
  std::ranges::move(key_points(analyzed), std::back_inserter(lines));
  summary.caption = std::move(lines.front().text);
  for (auto& line : std::span(lines).subspan(1)) summary.notes.push_back(std::move(line.text));
  summary.notes.emplace_back(
      "★ is clearly the best, and ≈ too close to it to tell. The sheet Cases has each case's id, intervals, warnings, "
      "notes and any change since a baseline; Terms explains the words.");
  return summary;
}

Table machines_table(const AnalyzedRun& analyzed) {
  Table table{"Machine",
              {{"machine"},
               {"processor"},
               {"CPUs"},
               {"usable cores"},
               {.name = "memory", .unit = {"GB", 1e9}},
               {"system"},
               {"backend"},
               {"versions"},
               {"cases"}}};
  std::map<std::tuple<record::Machine, std::string, std::string>, std::size_t> counts;
  for (const auto& result : analyzed.run->cases) {
    if (!result.machine) continue;
    std::string versions;
    if (result.engine) {
      for (const auto& [library, version] : result.engine->versions)
        versions += fmt::format("{}{} {}", versions.empty() ? "" : ", ", library, version);
    }
    if (result.model.info.device) versions += fmt::format("{}{}", versions.empty() ? "" : ", ", device_name(result));
    ++counts[{*result.machine, backend_name(result), versions.empty() ? "not reported" : versions}];
  }
  for (const auto& [key, cases] : counts) {
    const auto& [machine, backend, versions] = key;
    table.add_row({text_cell(machine.host),
                   text_cell(machine.cpu),
                   number_cell(machine.cpus),
                   number_cell(machine.cores),
                   size_cell(static_cast<double>(machine.memory_bytes)),
                   text_cell(machine.system),
                   {backend},
                   {versions},
                   count_cell(cases)});
  }
  const auto& origin = analyzed.run->origin;
  table.notes = {fmt::format("Measured by wisdom-bench {} at {}.", origin.version, run_name(origin))};
  if (!origin.command.empty()) table.notes.push_back(run_command_line(origin));
  return table;
}

std::vector<SheetChart> charts_of(const AnalyzedRun& analyzed) {
  const auto total = analyzed.entries.size();
  const auto rows = std::min(total, kMostBars);
  auto scope = rows < total ? fmt::format(", the first {} of {} cases", rows, total) : "";
  const auto failed = [](const AnalyzedCase& entry) { return entry.result->failure.has_value(); };
  if (std::ranges::any_of(std::span(analyzed.entries).first(rows), failed)) scope += " (no bar: the case isn't ok)";
  SheetChart stages{
      ChartKind::stacked_bars, "Stages to the first answer" + scope, "Load", "short name", {}, "time (ms)", 0, rows};
  for (const auto name : protocol::kStageNames) stages.values.push_back(spaced(name));
  if (total > 1) {
    return {stages,
            {ChartKind::bars,
             "Sentence latency" + scope,
             "Cases",
             "short name",
             {std::string(kLatency.name)},
             kLatency.header(),
             0,
             rows}};
  }
  const auto& result = analyzed.run->cases.front();
  // In a batch, a sentence's latency is not that of its own tokens.
  if (result.settings.batch > 1) return {stages};
  return {stages,
          {ChartKind::scatter,
           "Latency against length",
           "Sentences",
           "tokens",
           {"latency"},
           "latency (ms)",
           0,
           result.sentences.size()}};
}

}  // namespace

Table terms_table(const std::vector<std::pair<std::string, std::string>>& terms) {
  Table table{"Terms", {{"term"}, {"meaning"}}};
  for (const auto& [term, meaning] : terms) table.add_row({{term}, {meaning}});
  return table;
}

Workbook workbook_of(const AnalyzedRun& analyzed) {
  Workbook book{.sheets = {summary_sheet(analyzed)}, .charts = charts_of(analyzed)};
  if (!analyzed.entries.front().folder.empty()) {
    const auto matrix = make_matrix(analyzed);
    book.sheets.emplace_back(matrix_table(analyzed, matrix, matrix.figures)).notes = matrix.notes;
  }
  const bool fit = analyzed.whole_samples <= kMostSamples;
  const bool any = std::ranges::any_of(analyzed.run->cases, [](const auto& result) { return !result.failure; });
  book.sheets.push_back(cases_table(analyzed));
  book.sheets.push_back(load_table(analyzed));
  book.sheets.push_back(inputs_table(analyzed));
  book.sheets.push_back(failures_table(analyzed));
  book.sheets.push_back(machines_table(analyzed));
  if (fit && any) book.sheets.push_back(samples_table(analyzed));
  book.sheets.push_back(run_terms(metrics_of(analyzed), fit ? 0 : analyzed.whole_samples));
  return book;
}

Workbook workbook_of(const Trend& trend) {
  Workbook book{.sheets = {cases_table(trend), run_terms(metrics_of(trend), 0)}};
  std::size_t row = 0;
  for (const auto& line : std::span(trend.lines).first(std::min(trend.lines.size(), kMostChartedCases))) {
    for (const auto* metric : {&kLatency, &kLoad}) {
      book.charts.push_back({ChartKind::line,
                             fmt::format("The {} of {}", metric->name, clip(line.name, 80)),
                             "Cases",
                             "run",
                             {std::string(metric->name)},
                             metric->header(),
                             row,
                             line.points.size()});
    }
    row += line.points.size();
  }
  return book;
}

}  // namespace wisdom::report
