#pragma once

#include <functional>
#include <set>
#include <span>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/record/capacity.hpp"
#include "wisdom/record/run.hpp"

namespace wisdom::report {

enum class Format { html, xlsx, markdown, csv };

struct ReportOptions {
  const record::Run* baseline = nullptr;  ///< Each figure then shows its change.
  std::set<Format> formats{Format::html, Format::xlsx};
  void (*before_each)() = [] {};  ///< Called before the overview and before each model's reports. It may throw.
  /// Told each file's name within the folder before it is written, from any thread. It may throw.
  std::function<void(const fs::path& name)> claim = [](const fs::path& /*name*/) {};
};

/// `report.html`, `report.xlsx`, `report.md` and a CSV file for each table, as far as they are asked for. With several
/// models, each also gets its page, its workbook and its `run.json`, under `models/`.
void write_reports(const record::Run& run, const fs::path& folder, const ReportOptions& options = {});

/// The same files for several runs of the same cases. Throws `Fault::input` if they have no case in common.
void write_trend(std::span<const record::Run> runs, const fs::path& folder, const ReportOptions& options);

/// Of one run, or the trend of several: the Markdown, or the CSV of the cases.
[[nodiscard]] std::string report_text(std::span<const record::Run> runs, Format format, const record::Run* baseline);

void write_reports(const record::CapacityRun& run, const fs::path& folder, const ReportOptions& options = {});

/// The Markdown, or the CSV of the trials.
[[nodiscard]] std::string report_text(const record::CapacityRun& run, Format format);

/// One HTML file, with each change drawn against its threshold.
[[nodiscard]] std::string comparison_page(const compare::Comparison& comparison);

}  // namespace wisdom::report
