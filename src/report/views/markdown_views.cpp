#include "views/markdown_views.hpp"

#include <algorithm>
#include <utility>

#include "views/key_points.hpp"
#include "views/phrases.hpp"
#include "views/remarks.hpp"
#include "views/standings.hpp"
#include "views/tables.hpp"
#include "wisdom/report/views/history_view.hpp"
#include "wisdom/report/views/tuning_view.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostRankedInMarkdown = 30;

void add_titled(Document& document, std::string title, Table table) {
  if (table.rows.empty() || table.columns.empty()) return;
  document.emplace_back(Heading{std::move(title)});
  document.emplace_back(std::move(table));
}

void add_matrices(Document& document, const AnalyzedRun& analyzed) {
  const auto matrix = make_matrix(analyzed);
  const std::span figures = matrix.figures;
  // Across several columns, one table of all figures would be too wide to read.
  const bool one_by_one = matrix.columns.size() > 1;
  const auto step = one_by_one ? 1 : figures.size();
  for (std::size_t at = 0; at < figures.size() && !matrix.rows.empty(); at += step) {
    auto table = matrix_table(analyzed, matrix, figures.subspan(at, step));
    if (auto legend = std::exchange(table.caption, ""); at == 0 && !legend.empty())
      document.emplace_back(Paragraph{std::move(legend)});
    if (one_by_one) document.emplace_back(Heading{figures[at]->header()});
    if (one_by_one && !analyzed.baseline) {
      for (auto& column : table.columns) column.above.erase(column.above.begin());
    }
    document.emplace_back(std::move(table));
  }
  for (const auto& note : matrix.notes) document.emplace_back(Paragraph{note});
}

void add_case_tables(Document& document, const AnalyzedRun& analyzed) {
  auto load = load_table(analyzed);
  std::erase_if(load.columns, [](const Column& column) {
    return column.unit.name != kInMilliseconds.name || column.name.find("95%") != std::string::npos;
  });
  add_titled(document, "Load", std::move(load));
  const std::string noun(input_noun(analyzed.run->cases));
  add_titled(document, noun == "sentence" ? "Sentences" : "Inputs",
             select_columns(inputs_table(analyzed), {{"sentence", noun},
                                                     {"tokens"},
                                                     {"audio"},
                                                     {"latency"},
                                                     {"output tokens"},
                                                     {"answer"},
                                                     {"reference"},
                                                     {"reference's rank"}}));
}

Table timed_calls_table(const AnalyzedRun& analyzed) {
  auto entries = entries_of(analyzed);
  std::erase_if(entries, [](const AnalyzedCase* entry) { return entry->result->failure.has_value(); });
  std::vector<Selected> wanted{{"short name", "case"}};
  for (const auto* metric : metrics::shown_in({Group::calls}))
    wanted.push_back({std::string(metric->term()), std::string(metric->brief())});
  return select_columns(cases_table(entries), wanted);
}

}  // namespace

Document document_of(const AnalyzedRun& analyzed) {
  if (analyzed.run->origin.tuning) return tuning_view(*analyzed.run);
  Document document{Heading{"wisdom-bench, " + run_name(analyzed.run->origin)}};
  const Standings standings(analyzed);
  if (analyzed.entries.size() > 1) std::ranges::move(winner_lines(standings), std::back_inserter(document));
  std::ranges::move(key_points(analyzed), std::back_inserter(document));
  // The matrix has every figure, and each change since a baseline.
  const bool has_matrix = analyzed.entries.size() == 1 || !analyzed.entries.front().folder.empty() || analyzed.baseline;
  if (analyzed.entries.size() > 1)
    document.emplace_back(ranked_table(standings, has_matrix ? kMostRankedInMarkdown : analyzed.entries.size()));
  if (has_matrix) add_matrices(document, analyzed);
  if (analyzed.entries.size() == 1 && !analyzed.run->cases.front().failure) add_case_tables(document, analyzed);
  add_titled(document, "All timed calls", timed_calls_table(analyzed));
  add_titled(
      document, "Failures",
      select_columns(failures_table(analyzed),
                     {{"short name", "case"}, {"status"}, {"expected"}, {"message"}, {"it happened"}, {"what to do"}}));
  add_titled(document, "Warnings and notes", remarks_table(analyzed, SIZE_MAX));
  return document;
}

Document document_of(const Trend& trend) {
  Document document{Heading{"wisdom-bench, trend"}};
  for (auto& line : key_points(trend)) document.emplace_back(std::move(line));
  if (!trend.history.changes.empty()) document.emplace_back(changes_table(trend.history));
  std::vector<Selected> wanted{{"short name", "case"}, {"run"}, {"status"}};
  for (const auto* metric : metrics_of(trend)) {
    if (metric != &kThroughput && metric != &kFirstAnswer) wanted.push_back({std::string(metric->name)});
  }
  wanted.insert(wanted.end(), {{"verdict"}, {"verdict's reasons", "why"}});
  auto table = select_columns(cases_table(trend), wanted);
  for (auto& cell : table.columns.back().cells) {
    if (cell.text == "none") cell.text.clear();
  }
  document.emplace_back(std::move(table));
  return document;
}

}  // namespace wisdom::report
