#include <algorithm>

#include <fmt/format.h>

#include "html/pages.hpp"
#include "matrix.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kLongestCause = 70;
constexpr std::size_t kLongestHead = 60;

Cell ranked_cell(const Entry& entry, const Measure& measure, Rank rank) {
  auto cell = figure_cell(entry, measure);
  if (rank == Rank::best) cell.tone = Tone::good;
  cell.text.insert(0, rank == Rank::best ? "★ " : rank == Rank::near_best ? "≈ " : "");
  if (!entry.result->failure && !entry.summary.warnings.empty())
    cell.below.push_back({"! has a warning", Tone::warning});
  // In a large suite, a link in every cell would be most of the page.
  if (entry.page.empty()) cell.link = link_to(entry);
  return cell;
}

/// A row that holds the model's name, in its group.
Cells& start_row(Grid& grid, const MatrixRow& row) {
  if (grid.groups.empty() || grid.groups.back().title != row.group) grid.groups.push_back({row.group});
  Cell name{.text = row.model, .link = row.cells.begin()->second->page};
  if (!row.variant.empty()) name.below = {{row.variant}};
  return grid.groups.back().rows.emplace_back(Cells{std::move(name)});
}

Grid grid_of(const Matrix& matrix, const Measure& measure) {
  Grid grid{.title = std::string(measure.name),
            .caption = fmt::format("{}. {}{}", measure.name, measure.meaning,
                                   !measure.is_ranked()     ? ""
                                   : measure.more_is_better ? " More is better."
                                                            : " Less is better."),
            .groups = {}};
  for (std::size_t level = 0; level < matrix.levels.size(); ++level) {
    auto& head = grid.head.emplace_back(Cells{{matrix.levels[level]}});
    for (std::size_t column = 0; column < matrix.columns.size(); column += head.back().span)
      head.push_back({.text = clip(matrix.columns[column][level], kLongestHead), .span = matrix.span(level, column)});
  }
  grid.head.emplace_back(matrix.columns.size() + 1, number_head(measure.statistic())).front() = {"model"};
  for (const auto& row : matrix.rows) {
    auto& cells = start_row(grid, row);
    auto ranks = rank(row, measure);
    std::size_t next = 0;
    const auto skip_to = [&](std::size_t column) {
      if (column > next) cells.push_back({.below = {aside(kNotAsked)}, .span = column - next});
      next = column + 1;
    };
    for (const auto& [column, entry] : row.cells) {
      skip_to(column);
      cells.push_back(ranked_cell(*entry, measure, ranks[column]));
    }
    skip_to(matrix.columns.size());
  }
  return grid;
}

/// Where all cases ran alike, there is room for every figure.
Grid side_by_side(const Matrix& matrix) {
  Grid grid{.head = {{{"model"}}}, .groups = {}};
  for (const auto* measure : matrix.measures) grid.head.front().push_back(number_head(measure->name));
  for (const auto& row : matrix.rows) {
    auto& cells = start_row(grid, row);
    const auto& entry = *row.cells.begin()->second;
    cells.push_back(ranked_cell(entry, *matrix.measures.front(), Rank::none));
    if (entry.result->failure) {
      cells.back().span = matrix.measures.size();
      continue;
    }
    for (const auto* measure : std::span(matrix.measures).subspan(1)) cells.push_back(figure_cell(entry, *measure));
  }
  return grid;
}

std::string legend(const Survey& survey, const Matrix& matrix) {
  std::string text;
  if (matrix.columns.size() > 1)
    text = "★ the best of its row. ≈ too close to the best to tell: their 95% intervals overlap. ";
  if (std::ranges::any_of(survey.run->cases, [](const auto& result) { return result.failure.has_value(); }))
    text += "✕ failed. △ failed, as the suite expects. ○ never ran to the end. ";
  if (survey.baseline)
    text += "Under each figure is its change since the baseline; latency, load and memory are tested. ";
  if (!survey.entries.front().page.empty())
    text += "A model's name opens its page, if the folder models is beside this file.";
  return std::string(trim(text));
}

}  // namespace

Cell figure_cell(const Entry& entry, const Measure& measure) {
  const auto& result = *entry.result;
  if (result.failure) {
    auto cell = toned_cell(marked_outcome(result));
    cell.below = {{brief_cause(result, kLongestCause)}};
    if (entry.before) cell.below.push_back({"it was ok before", Tone::bad});
    return cell;
  }
  const auto value = measure.value(entry);
  if (!value)
    return {.below = {aside(measure.metric != nullptr ? "none" : "not reported by its worker")}, .align = Align::right};
  auto cell = number_cell(measure.text(value->median), value->median);
  if (entry.comparison) cell.below = {movement(entry, measure).line()};
  return cell;
}

void add_matrix(Blocks& blocks, const Survey& survey) {
  const auto matrix = make_matrix(survey);
  blocks.emplace_back(Heading{"Results"});
  for (const auto& note : matrix.notes) blocks.emplace_back(aside(note));
  if (matrix.rows.empty()) return;
  if (const auto text = legend(survey, matrix); !text.empty()) blocks.emplace_back(aside(text));
  if (matrix.columns.size() == 1) {
    Facts terms;
    for (const auto* measure : matrix.measures) terms.facts.emplace_back(measure->name, measure->meaning);
    blocks.insert(blocks.end(), {std::move(terms), side_by_side(matrix)});
    return;
  }
  Choice choice;
  for (const auto* measure : matrix.measures) choice.grids.push_back(grid_of(matrix, *measure));
  blocks.emplace_back(std::move(choice));
}

}  // namespace wisdom::report
