#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "views/case_cells.hpp"
#include "wisdom/analysis/alternatives.hpp"
#include "wisdom/analysis/matrix.hpp"
#include "wisdom/analysis/sweeps.hpp"
#include "wisdom/analysis/trend.hpp"

/// The tables that several views show. Each view selects the columns that it has room for.
namespace wisdom::report {

/// The matrix, once for each of these metrics, side by side.
[[nodiscard]] Table matrix_table(const analysis::AnalyzedRun& analyzed, const analysis::Matrix& matrix,
                                 std::span<const analysis::Metric* const> figures);

/// A row for each case, and in a trend for each run that has it.
[[nodiscard]] Table cases_table(const Entries& entries);
[[nodiscard]] Table cases_table(const analysis::AnalyzedRun& analyzed);
[[nodiscard]] Table cases_table(const analysis::Trend& trend);

/// A row for each case, with its stages and their steps.
[[nodiscard]] Table load_table(const analysis::AnalyzedRun& analyzed);

/// A row for each input of each ok case, and one for each other case.
[[nodiscard]] Table inputs_table(const analysis::AnalyzedRun& analyzed);
/// For a reader: the first `most` inputs of a case, ok or not, with texts of at most `text_columns`.
[[nodiscard]] Table inputs_table(const analysis::AnalyzedCase& entry, std::size_t most, std::size_t text_columns);

/// A row for each timed call.
[[nodiscard]] Table samples_table(const analysis::AnalyzedRun& analyzed);

/// A row for each case that isn't ok.
[[nodiscard]] Table failures_table(const analysis::AnalyzedRun& analyzed);

[[nodiscard]] Table sweeps_table(const analysis::AnalyzedRun& analyzed, std::span<const analysis::Sweep> sweeps);

[[nodiscard]] Table alternatives_table(const analysis::AnalyzedRun& analyzed,
                                       std::span<const analysis::Alternative> alternatives);

[[nodiscard]] Table terms_table(const std::vector<std::pair<std::string, std::string>>& terms);

}  // namespace wisdom::report
