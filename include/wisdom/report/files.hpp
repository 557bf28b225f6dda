#pragma once

#include "wisdom/record/run.hpp"

namespace wisdom::report {

/// The page of a run.
[[nodiscard]] std::string run_page(const record::Run& run);

/// Atomically.
void write_workbook(const record::Run& run, const fs::path& file);

}  // namespace wisdom::report
