#include "wisdom/report/document.hpp"

#include <algorithm>

namespace wisdom::report {

void Table::drop_empty_columns() {
  for (auto column = columns.size(); column-- > 0;) {
    if (!std::ranges::all_of(rows, [&](const Row& row) { return row.cells[column].empty(); })) continue;
    const auto offset = static_cast<std::ptrdiff_t>(column);
    columns.erase(columns.begin() + offset);
    for (auto& row : rows) row.cells.erase(row.cells.begin() + offset);
  }
}

void append(Document& document, const Document& more) { document.insert(document.end(), more.begin(), more.end()); }

}  // namespace wisdom::report
