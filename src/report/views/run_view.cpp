#include "wisdom/report/views/run_view.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "views/remarks.hpp"
#include "views/standings.hpp"
#include "views/tables.hpp"
#include "views/task_tables.hpp"
#include "wisdom/analysis/alternatives.hpp"
#include "wisdom/analysis/case_names.hpp"
#include "wisdom/analysis/failures.hpp"
#include "wisdom/analysis/sweeps.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using record::Run;

constexpr std::size_t kMostSideBySide = 5;

std::string run_headline(const Run& run, bool one_model) {
  std::map<record::Status, std::size_t> counts;
  for (const auto& result : run.cases) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, spaced(name_of(status))));
  return fmt::format("{}{}: {}", one_model ? model_name(run.cases.front()) + " · " : "",
                     counted(run.cases.size(), "case"), fmt::join(parts, ", "));
}

void add_clipped(Document& document, Table table, std::size_t most_rows) {
  if (table.rows.empty()) return;
  if (table.rows.size() > most_rows)
    table.notes = {fmt::format("… and {} more, in the reports", table.rows.size() - most_rows)};
  table.keep_first(most_rows);
  table.drop_empty_columns();
  document.emplace_back(std::move(table));
}

Table stages_side_by_side(const AnalyzedRun& analyzed) {
  auto ok = entries_of(analyzed);
  std::erase_if(ok, [](const AnalyzedCase* entry) { return entry->result->failure.has_value(); });
  std::set<protocol::Stage> stages;
  for (const auto* entry : ok) {
    for (const auto& [stage, estimate] : entry->summary.stages) stages.insert(stage);
  }
  Table table;
  table.add_column({"Stages of the first answer"}, stages, [&](protocol::Stage stage) {
    std::set<std::string> words;
    for (const auto* entry : ok) {
      if (entry->summary.stages.contains(stage)) words.insert(stage_name(stage, *entry->result));
    }
    return Cell{fmt::format("{}", fmt::join(words, ", or "))};
  });
  for (const auto* entry : ok) {
    const auto& own = entry->summary.stages;
    table.add_column({entry->name, Align::right}, stages, [&](protocol::Stage stage) {
      return own.contains(stage) ? estimate_cell(own.at(stage)) : gap_cell("no such stage", "none");
    });
  }
  table.notes = {"Back ends divide the same work among the stages in their own ways."};
  return table;
}

void add_sweep_lines(Document& document, const AnalyzedRun& analyzed, std::size_t most) {
  const auto sweeps = find_sweeps(analyzed);
  std::vector<std::string> lines;
  for (const auto& sweep : std::span(sweeps).first(std::min(sweeps.size(), most)))
    lines.push_back(fmt::format("  {}, by {}: {}", sweep.name, sweep.setting, describe(sweep)));
  if (sweeps.size() > most) lines.push_back(fmt::format("  … and {} more, in the reports", sweeps.size() - most));
  if (!lines.empty())
    document.emplace_back(Paragraph{fmt::format("How the latency moves\n{}", fmt::join(lines, "\n"))});
}

void add_remark_lines(Document& document, const AnalyzedRun& analyzed, std::size_t most) {
  const auto table = remarks_table(analyzed, most);
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const auto text = [&](std::size_t column) { return table.columns[column].cells[row].text; };
    const auto line = fmt::format("{}{}: {}", text(0), text(2) == "all" ? "" : fmt::format(" ({})", text(2)), text(1));
    if (row > 0 && table.rows[row].tone == table.rows[row - 1].tone) {
      std::get<Paragraph>(document.back()).text += '\n' + line;
    } else {
      document.emplace_back(Paragraph{line, table.rows[row].tone});
    }
  }
  for (const auto& note : table.notes) document.emplace_back(Paragraph{note});
}

void add_causes(Document& document, const Run& run, std::size_t most) {
  const auto groups = group_failures(run);
  std::string cause;
  for (const auto& group : std::span(groups).first(std::min(groups.size(), most))) {
    const auto tone = group.expected ? Tone::quiet : Tone::bad;
    const bool joins = group.cause == cause && std::get<Paragraph>(document.back()).tone == tone;
    if (!joins) document.emplace_back(Paragraph{cause = group.cause, tone});
    std::get<Paragraph>(document.back()).text += fmt::format(
        "\n  {}, {}. {}", group.model.empty() ? "Several models" : group.model, group.pattern, group.advice);
  }
  if (groups.size() > most)
    document.emplace_back(Paragraph{fmt::format("… and {} more, in the reports", groups.size() - most)});
}

}  // namespace

Document unexpected_pass_view(const Run& run) {
  Document document;
  const auto names = CaseNames::of(run.cases);
  for (const auto* result : unexpected_passes(run)) {
    document.emplace_back(Paragraph{unexpected_pass_text(names(result->id), *result), Tone::warning});
  }
  return document;
}

Document run_view(const Run& run, std::size_t most_rows) {
  const auto analyzed = analyze(run, nullptr);
  const Standings standings(analyzed);
  const bool one_model = by_model(run).size() == 1;
  Document document{Heading{run_headline(run, one_model)}};
  std::ranges::move(winner_lines(standings), std::back_inserter(document));
  auto ranked = ranked_table(standings, most_rows);
  for (auto& column : ranked.columns) {
    const bool ranks = column.name == "inputs/s" && standings.contests.figures.front() == &kThroughput;
    column.spare = (column.name == "load" || column.name == "inputs/s") && !ranks;
  }
  ranked.columns.front().name = standings.contests.contests.size() == 1 ? "The best first" : "Cases";
  document.emplace_back(std::move(ranked));
  std::vector<NamedSummary> summaries;
  for (const auto* entry : standings.ranked(most_rows)) {
    if (!entry->result->failure) summaries.push_back({entry->name, &entry->summary});
  }
  add_clipped(document, task_table(summaries, input_noun(run.cases)), most_rows);
  if (run.cases.size() <= kMostSideBySide && one_model) add_clipped(document, stages_side_by_side(analyzed), most_rows);
  add_clipped(document,
              select_columns(alternatives_table(analyzed, standings.alternatives),
                             {{"case", "Answers"}, {"against"}, {"speed-up"}, {"95% interval"}, {"answers", ""}}),
              most_rows);
  add_sweep_lines(document, analyzed, most_rows);
  add_remark_lines(document, analyzed, most_rows / 4);
  add_causes(document, run, most_rows);
  append(document, unexpected_pass_view(run));
  return document;
}

}  // namespace wisdom::report
