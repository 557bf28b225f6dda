#pragma once

#include "wisdom/analysis/trend.hpp"
#include "workbook.hpp"

namespace wisdom::report {

[[nodiscard]] Workbook workbook_of(const analysis::AnalyzedRun& analyzed);
[[nodiscard]] Workbook workbook_of(const analysis::Trend& trend);

}  // namespace wisdom::report
