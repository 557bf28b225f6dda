#pragma once

#include "outcome.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::cli {

/// For reports that go into this folder.
[[nodiscard]] report::ReportOptions report_options(suite::ResultsFolder& folder);

/// `more`, and then the flags for the output.
[[nodiscard]] std::vector<Flag> output_flags(std::vector<Flag> more);

/// Writes `run.json` and the reports, and says where they went.
report::Document save_run(const record::Run& run, suite::ResultsFolder& folder);

/// Of `run`, `suite` and `merge`. It refers to the run and the folder.
[[nodiscard]] Outcome outcome_of(const record::Run& run, suite::ResultsFolder& folder, const Arguments& arguments);

}  // namespace wisdom::cli
