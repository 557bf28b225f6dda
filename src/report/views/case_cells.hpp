#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/analysis/figures.hpp"
#include "wisdom/report/table.hpp"

/// How a case appears in any table.
namespace wisdom::report {

using Entries = std::vector<const analysis::AnalyzedCase*>;

[[nodiscard]] Entries entries_of(const analysis::AnalyzedRun& analyzed);

/// So many of a model's cases have a part of their own on its page.
inline constexpr std::size_t kMostSections = 60;

/// Empty if that is this page.
[[nodiscard]] std::string model_page(const analysis::AnalyzedCase& entry);

/// To the part of its model's page that shows a case. It is empty if that is this page, and it has no such part.
[[nodiscard]] std::string link_to(const analysis::AnalyzedCase& entry);

/// Of that part.
[[nodiscard]] std::string anchor_of(const analysis::AnalyzedCase& entry);

/// The first few by name, linked to the first.
[[nodiscard]] Cell cases_cell(const analysis::AnalyzedRun& analyzed, const std::vector<const record::Case*>& cases);

/// A user's text, or a word for it if it is blank.
[[nodiscard]] Cell text_cell(std::string text);

/// A figure with any change, or the status and cause of a case that isn't ok.
[[nodiscard]] Cell figure_cell(const analysis::AnalyzedCase& entry, const analysis::Metric& metric);

/// A column of those for each metric. A failure covers them all.
void add_figure_columns(Table& table, const Entries& entries, std::span<const analysis::Metric* const> figures);

/// A row for each entry, with the columns "case", "status" and "reason" with which a tidy sheet starts.
[[nodiscard]] Table tidy_table(std::string name, const Entries& entries);

}  // namespace wisdom::report
