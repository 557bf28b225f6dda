#pragma once

#include "matrix.hpp"
#include "sheets/sheet.hpp"
#include "trend.hpp"

namespace wisdom::report {

/// A run with more raw samples than this has no sheet of them, nor have its models.
inline constexpr std::size_t kMostSamples = 100'000;

[[nodiscard]] Book book_of(const Survey& survey);
[[nodiscard]] Book book_of(const Trend& trend);

[[nodiscard]] std::string markdown_of(const Survey& survey);
[[nodiscard]] std::string markdown_of(const Trend& trend);

/// The matrix, once for each of these measures, side by side.
[[nodiscard]] Sheet summary_sheet(const Survey& survey, const Matrix& matrix, std::span<const Measure* const> measures);

/// A row for each case, and in a trend for each run that has it.
[[nodiscard]] Sheet cases_sheet(const Survey& survey);
[[nodiscard]] Sheet cases_sheet(const Trend& trend);

[[nodiscard]] Sheet load_sheet(const Survey& survey);
[[nodiscard]] Sheet sentences_sheet(const Survey& survey);
[[nodiscard]] Sheet failures_sheet(const Survey& survey);
[[nodiscard]] Sheet machine_sheet(const Survey& survey);
[[nodiscard]] Sheet samples_sheet(const Survey& survey);

/// How a case's status stands out.
[[nodiscard]] Mark mark_of(const record::Case& result);

/// The values under "case", "status" and "reason", with which a tidy row starts.
[[nodiscard]] std::vector<Value> row_start(const record::Case& result);

/// The low and the high end of the interval, in the unit.
void add_interval(std::vector<Value>& row, const std::optional<stats::Estimate>& estimate, Unit unit);

}  // namespace wisdom::report
