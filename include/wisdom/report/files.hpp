#pragma once

#include "wisdom/record/run.hpp"

namespace wisdom::report {

/// `report.html` and `report.xlsx`, and with several models the same and a `run.json` for each, under `models/`.
void write_reports(const record::Run& run, const fs::path& folder);

/// The page of a run.
[[nodiscard]] std::string run_page(const record::Run& run);

/// Atomically.
void write_workbook(const record::Run& run, const fs::path& file);

}  // namespace wisdom::report
