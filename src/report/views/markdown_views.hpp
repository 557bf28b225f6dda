#pragma once

#include "wisdom/analysis/trend.hpp"
#include "wisdom/report/document.hpp"

/// What `report.md` shows.
namespace wisdom::report {

[[nodiscard]] Document document_of(const analysis::AnalyzedRun& analyzed);
[[nodiscard]] Document document_of(const analysis::Trend& trend);

}  // namespace wisdom::report
