#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"
#include "wisdom/report/document.hpp"

/// The tables that the workbook, the Markdown and the CSV files share. Text is never read as a formula.
namespace wisdom::report {

/// What makes a cell stand out. For a number it includes a sign, so that colour is never alone.
enum class Mark { none, best, near_best, worst, regression, failed, doubtful, idle };

/// A number, a text, or a gap with its reason as the text.
struct Value {
  std::string text;
  std::optional<double> number;
  bool gap = false;
  Mark mark = Mark::none;
};

[[nodiscard]] inline Value number(double value) { return {.number = value}; }
[[nodiscard]] inline Value count(std::size_t value) { return number(static_cast<double>(value)); }
[[nodiscard]] inline Value gap(std::string_view reason) { return {.text = std::string(reason), .gap = true}; }

/// "★ ", or nothing.
[[nodiscard]] std::string_view sign_of(Mark mark);

struct Sheet {
  std::string name;
  std::vector<std::string> headers;                     ///< With their units.
  std::vector<std::vector<Value>> rows;                 ///< Each with a value for each header.
  std::vector<std::vector<std::string>> upper_headers;  ///< The outermost first. Equal neighbours are one.
  std::size_t naming_columns = 1;  ///< At the left. Over them, the upper headers name their levels.
  std::string legend;              ///< Above the table.
  std::vector<std::string> notes;  ///< Below it.

  [[nodiscard]] std::optional<std::size_t> column(std::string_view header) const;
  /// Drops each column that is all gaps. A row's other gaps are explained under "reason", if the sheet has that.
  void explain_gaps();
  /// Cuts rows, columns and texts to Excel's limits, and says so where it does.
  void fit_to_excel();
};

enum class ChartKind { bars, stacked_bars, scatter, line };

/// Of a run of rows of one sheet. It is left out if the sheet lacks its columns.
struct SheetChart {
  ChartKind kind = ChartKind::bars;
  std::string title, sheet;
  std::string categories;  ///< A header, as are the values.
  std::vector<std::string> values;
  std::string value_title;
  std::size_t first_row = 0;
  std::size_t rows = 0;
};

struct Book {
  std::vector<Sheet> sheets;
  std::vector<SheetChart> charts;
};

/// Atomically.
void write_workbook(Book book, const fs::path& file);

/// One row of headers, and the rows with all their digits.
[[nodiscard]] std::string to_csv(const Sheet& sheet);

/// With the rows' numbers rounded for reading.
[[nodiscard]] Table to_table(const Sheet& sheet);

}  // namespace wisdom::report
