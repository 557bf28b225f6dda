#pragma once

#include "wisdom/core/files.hpp"
#include "workbook.hpp"

namespace wisdom::report {

/// Atomically.
void write_workbook(Workbook book, const fs::path& file);

/// Cuts rows, columns and texts to Excel's limits, and says so where it does.
void fit_to_excel(Table& sheet);

}  // namespace wisdom::report
