#include "html/page.hpp"

namespace wisdom::report {

Table to_table(const Grid& grid) {
  Table table;
  for (const auto& cell : grid.head.front()) table.columns.push_back({cell.text, cell.align});
  for (const auto& cells : grid.groups.front().rows) {
    auto& row = table.rows.emplace_back(Row{.tone = cells.front().tone});
    for (const auto& cell : cells) row.cells.push_back(cell.text);
  }
  return table;
}

}  // namespace wisdom::report
