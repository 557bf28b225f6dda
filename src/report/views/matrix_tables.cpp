#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::string_view kNotAsked = "not asked for";

bool has_failure(const AnalyzedRun& analyzed) {
  return std::ranges::any_of(analyzed.run->cases, [](const auto& result) { return result.failure.has_value(); });
}

/// A row for each of the matrix's, and a column for each of its columns, with their settings above.
/// `finish` fits each cell to its format. Its entry is null where the run has no such case.
Table ranking_table(const Matrix& matrix, const Metric& metric,
                    const std::function<void(Cell&, const AnalyzedCase*)>& finish) {
  constexpr std::array kSigns{Sign::none, Sign::best, Sign::near_best, Sign::worst};
  constexpr std::array kTones{Tone::plain, Tone::good, Tone::plain, Tone::warning};
  Table table;
  for (const auto& settings : matrix.columns) table.columns.push_back({.above = settings});
  for (const auto& row : matrix.rows) {
    std::vector<Cell> cells(matrix.columns.size());
    for (const auto& [column, entry] : row.cells) cells[column] = figure_cell(*entry, metric);
    for (const auto& [column, place] : rank(row, metric)) {
      cells[column].sign = kSigns[static_cast<std::size_t>(place)];
      cells[column].tone = kTones[static_cast<std::size_t>(place)];
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const bool asked = row.cells.contains(column);
      cells[column].merged = !asked && column > 0 && !row.cells.contains(column - 1);
      finish(cells[column], asked ? row.cells.at(column) : nullptr);
    }
    table.add_row(std::move(cells));
  }
  return table;
}

void fit_to_page(Cell& cell, const AnalyzedCase* entry) {
  if (entry == nullptr) {
    cell.below = {aside(kNotAsked)};
    return;
  }
  // On a page, that tone is a case's that failed as expected.
  if (cell.sign == Sign::worst) std::tie(cell.sign, cell.tone) = std::pair(Sign::none, Tone::plain);
  // In a large suite, a link in every cell would be most of the page.
  if (entry->folder.empty()) cell.link = link_to(*entry);
}

/// Puts the models at the left, in their groups.
void add_models(Table& table, const Matrix& matrix) {
  Column models{.name = "model", .above = matrix.levels};
  for (std::size_t at = 0; const auto& row : matrix.rows) {
    table.rows[at++].group = row.group;
    auto& name = models.cells.emplace_back(Cell{.text = row.model, .link = model_page(*row.cells.begin()->second)});
    if (!row.variant.empty()) name.below = {{row.variant}};
  }
  table.columns.insert(table.columns.begin(), std::move(models));
}

Table metric_tab(const Matrix& matrix, const Metric& metric, const std::string& name) {
  auto table = ranking_table(matrix, metric, fit_to_page);
  table.name = name;
  table.caption = fmt::format("{}. {}{}", name, metric.meaning,
                              metric.direction == metrics::Direction::neither          ? ""
                              : metric.direction == metrics::Direction::more_is_better ? " More is better."
                                                                                       : " Less is better.");
  for (auto& column : table.columns) {
    column.name = metric.is_score() ? "score" : metric.is_median() ? "median" : "mean";
    column.align = Align::right;
  }
  add_models(table, matrix);
  return table;
}

/// Where all cases ran alike, there is room for every figure.
Table all_figures(const Matrix& matrix) {
  Entries entries;
  entries.reserve(matrix.rows.size());
  for (const auto& row : matrix.rows) entries.push_back(row.cells.begin()->second);
  Table table;
  add_figure_columns(table, entries, matrix.figures);
  for (std::size_t at = 0; auto& cell : table.columns.front().cells) fit_to_page(cell, entries[at++]);
  add_models(table, matrix);
  return table;
}

std::string page_legend(const AnalyzedRun& analyzed, const Matrix& matrix) {
  std::string text;
  if (matrix.columns.size() > 1)
    text = "★ clearly the best of its row. ≈ too close to tell which of these is the best. ";
  if (has_failure(analyzed)) text += "✕ failed. △ failed, as the suite expects. ○ never ran to the end. ";
  if (analyzed.baseline)
    text += "Under each figure is its change since the baseline; latency, load and memory are tested. ";
  if (!analyzed.entries.front().folder.empty())
    text += "A model's name opens its page, if the folder models is beside this file.";
  return std::string(trim(text));
}

std::string sheet_legend(const AnalyzedRun& analyzed, const Matrix& matrix) {
  std::string text;
  if (matrix.columns.size() > 1) text = "★ best of its row   ≈ too close to tell   ▼ worst   ";
  if (has_failure(analyzed)) text += "✕ failed   △ failed as expected   ○ never ran to the end   ";
  if (analyzed.baseline) text += "▲ regression   ? inconclusive";
  return std::string(trim(text));
}

/// The summary has neither small print nor a column for reasons, so each cell says all.
void fit_to_sheet(Cell& cell, const AnalyzedCase* entry) {
  if (entry == nullptr) {
    cell.text = kNotAsked;
  } else if (entry->result->failure) {
    cell.text += ": " + brief_cause(*entry->result, 60);
  } else if (const auto* gap = cell.gap()) {
    cell = toned_cell(aside("ok, but " + gap->reason));
  }
}

Cell change_cell(const BaselineChange& change) {
  const auto verdict = marked_verdict(change);
  if (!change.share) return toned_cell(aside(verdict.text));
  if (verdict.tone != Tone::bad && verdict.tone != Tone::warning) return number_cell(100 * *change.share);
  return {.value = Number{100 * *change.share},
          .tone = verdict.tone,
          .sign = verdict.tone == Tone::bad ? Sign::regression : Sign::inconclusive};
}

/// The innermost header shares the row of the filters.
void add_headed(Table& summary, Column column, std::string outermost) {
  column.above.insert(column.above.begin(), std::move(outermost));
  if (column.name.empty()) column.name = column.above.back();
  column.above.pop_back();
  summary.columns.push_back(std::move(column));
}

/// One figure, or its change, across all of the matrix's columns.
void add_panel(Table& summary, const Matrix& matrix, Table panel, const std::string& header, double unit_size) {
  for (auto& column : panel.columns) {
    for (std::size_t at = 0; const auto& level : matrix.levels) {
      if (level == "batch" || level == "threads") column.above[at].insert(0, level + " ");
      ++at;
    }
    column.unit.size = unit_size;
    add_headed(summary, std::move(column), header);
  }
}

}  // namespace

void add_matrix(Blocks& blocks, const AnalyzedRun& analyzed) {
  const auto matrix = make_matrix(analyzed);
  const auto name_of_figure = [&](const Metric* metric) { return name_for(*metric, analyzed.run->cases); };
  blocks.emplace_back(Heading{"All results"});
  for (const auto& note : matrix.notes) blocks.emplace_back(aside(note));
  if (matrix.rows.empty()) return;
  if (const auto text = page_legend(analyzed, matrix); !text.empty()) blocks.emplace_back(aside(text));
  if (matrix.columns.size() == 1) {
    Facts terms;
    for (const auto* metric : matrix.figures) terms.facts.emplace_back(name_of_figure(metric), metric->meaning);
    blocks.emplace_back(std::move(terms));
    auto table = all_figures(matrix);
    for (auto& column : table.columns) {
      if (column.name == kLatency.name) column.name = name_of_figure(&kLatency);
    }
    blocks.emplace_back(std::move(table));
    return;
  }
  Tabs tabs;
  for (const auto* metric : matrix.figures) tabs.tables.push_back(metric_tab(matrix, *metric, name_of_figure(metric)));
  blocks.emplace_back(std::move(tabs));
}

Table matrix_table(const AnalyzedRun& analyzed, const Matrix& matrix, std::span<const Metric* const> figures) {
  Table table{.name = "Matrix",
              .rows = std::vector<Row>(matrix.rows.size()),
              .caption = sheet_legend(analyzed, matrix),
              .naming_columns = 2,
              .units = Units::in_headers};
  Column models{.name = "model", .above = matrix.levels};
  Column groups{.name = "task and labels", .above = matrix.levels};
  for (const auto& row : matrix.rows) {
    models.cells.push_back({row.variant.empty() ? row.model : fmt::format("{} {}", row.model, row.variant)});
    groups.cells.push_back({row.group});
  }
  add_headed(table, std::move(models), "figure");
  add_headed(table, std::move(groups), "figure");
  for (const auto* metric : figures) {
    add_panel(table, matrix, ranking_table(matrix, *metric, fit_to_sheet), metric->header(),
              metric->units().column.size);
    if (!analyzed.baseline) continue;
    auto changes = ranking_table(matrix, *metric, [&](Cell& cell, const AnalyzedCase* entry) {
      fit_to_sheet(cell, entry);
      if (cell.number() != nullptr) cell = change_cell(baseline_change(*entry, *metric));
    });
    add_panel(table, matrix, std::move(changes), fmt::format("{} change (%)", metric->term()), 1);
  }
  return table;
}

}  // namespace wisdom::report
