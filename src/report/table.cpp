#include "wisdom/report/table.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wisdom::report {

bool Column::has_number() const {
  return std::ranges::any_of(cells, [](const Cell& cell) { return cell.number() != nullptr; });
}

bool Column::is_empty() const {
  return !has_number() && std::ranges::all_of(cells, [](const Cell& cell) { return cell.text.empty(); });
}

Align Column::alignment() const { return align ? *align : has_number() ? Align::right : Align::left; }

std::string Column::header() const { return unit.name.empty() ? name : fmt::format("{} ({})", name, unit.name); }

void Table::add_row(std::vector<Cell> cells, Tone tone) {
  rows.push_back({tone});
  for (std::size_t at = 0; auto& column : columns) column.cells.push_back(std::move(cells.at(at++)));
}

void Table::add_bounds(std::string_view column_name) {
  const auto place = find(column_name);
  if (!place) return;
  for (const auto& [word, end] : {std::pair{"low", &stats::Interval::low}, {"high", &stats::Interval::high}}) {
    Column bound{.name = fmt::format("{} 95% {}", column_name, word), .unit = columns[*place].unit};
    bound.cells.reserve(rows.size());
    for (const auto& cell : columns[*place].cells) {
      const auto* number = cell.number();
      if (number != nullptr && number->interval) {
        bound.cells.push_back({.value = Number{*number->interval.*end, number->unit_for}});
      } else {
        bound.cells.push_back(gap_cell(
            number != nullptr ? fmt::format("an interval takes {} processes", stats::kFewestForInterval) : ""));
      }
    }
    columns.push_back(std::move(bound));
  }
}

void Table::keep_first(std::size_t count) {
  rows.resize(std::min(rows.size(), count));
  for (auto& column : columns) column.cells.resize(rows.size());
}

void Table::drop_empty_columns() { std::erase_if(columns, std::mem_fn(&Column::is_empty)); }

void Table::explain_gaps() {
  if (rows.empty()) return;
  std::erase_if(columns, [](const Column& column) {
    return std::ranges::all_of(column.cells, [](const Cell& cell) { return cell.gap() != nullptr; });
  });
  for (std::size_t row = 0; auto& explanation : columns[find("reason").value()].cells) {
    std::vector<std::string_view> reasons;
    if (!explanation.text.empty()) reasons.emplace_back(explanation.text);
    for (const auto& column : columns) {
      const auto* gap = column.cells[row].gap();
      if (gap != nullptr && !gap->reason.empty() && std::ranges::count(reasons, gap->reason) == 0)
        reasons.emplace_back(gap->reason);
    }
    explanation.text = reasons.empty() ? "complete" : fmt::format("{}", fmt::join(reasons, "; "));
    ++row;
  }
}

std::optional<std::size_t> Table::find(std::string_view column_name) const {
  const auto found = std::ranges::find(columns, column_name, &Column::name);
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

std::size_t Table::span(std::size_t level, std::size_t column) const {
  const auto heads = [&](std::size_t at) { return std::span(columns[at].above).first(level + 1); };
  auto end = column + 1;
  while (end < columns.size() && std::ranges::equal(heads(end), heads(column))) ++end;
  return end - column;
}

std::string Table::whole_header(std::size_t column, Units placed) const {
  std::string text;
  for (const auto& upper : columns[column].above) {
    if (column >= naming_columns) text.append(upper).append(" · ");
  }
  return text + (placed == Units::in_headers ? columns[column].header() : columns[column].name);
}

Table select_columns(Table table, const std::vector<Selected>& wanted) {
  auto all = std::exchange(table.columns, {});
  for (const auto& [name, renamed] : wanted) {
    const auto found = std::ranges::find(all, name, &Column::name);
    if (found == all.end()) continue;
    table.columns.emplace_back(std::move(*found)).name = renamed.value_or(name);
    all.erase(found);
  }
  return table;
}

}  // namespace wisdom::report
