#pragma once

#include <set>
#include <string>

#include "wisdom/record/capacity.hpp"
#include "wisdom/report/document.hpp"
#include "wisdom/report/files.hpp"

namespace wisdom::report {

/// "2 workers × 1 thread"
[[nodiscard]] std::string split_name(std::size_t replicas, int threads);

/// Each split's trials, the splits side by side, and what follows from them.
[[nodiscard]] Document capacity_view(const record::CapacityRun& run);

void write_reports(const record::CapacityRun& run, const fs::path& folder,
                   const std::set<Format>& formats = ReportOptions().formats);

/// The Markdown, or the CSV of the trials.
[[nodiscard]] std::string report_text(const record::CapacityRun& run, Format format);

}  // namespace wisdom::report
