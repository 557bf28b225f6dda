#pragma once

#include <string>
#include <vector>

#include "wisdom/report/table.hpp"

namespace wisdom::report {

enum class ChartKind { bars, stacked_bars, scatter, line };

/// Of a run of rows of one sheet. It is left out if the sheet lacks its columns.
struct SheetChart {
  ChartKind kind = ChartKind::bars;
  std::string title, sheet;
  std::string categories;  ///< A column's name, as are the values.
  std::vector<std::string> values;
  std::string value_title;
  std::size_t first_row = 0;
  std::size_t rows = 0;
};

/// The sheets of `report.xlsx`, each of which is also a CSV file.
struct Workbook {
  std::vector<Table> sheets;
  std::vector<SheetChart> charts;
};

}  // namespace wisdom::report
