#pragma once

#include <xlsxwriter.h>

#include "workbook.hpp"

/// What a workbook's cells and its charts share.
namespace wisdom::report {

inline constexpr lxw_color_t kHeaderFill = 0xE4E8EC;

/// Counted from 0. The sheet's rows follow it.
[[nodiscard]] inline lxw_row_t header_row(const Table& sheet) {
  return static_cast<lxw_row_t>(sheet.levels()) + (sheet.caption.empty() ? 0 : 1);
}

/// On one more sheet, if there is anything to draw.
void add_charts(lxw_workbook* workbook, const Workbook& book);

}  // namespace wisdom::report
