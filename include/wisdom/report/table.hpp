#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wisdom/report/cell.hpp"

namespace wisdom::report {

enum class Align { left, right };

inline constexpr Unit kInMilliseconds{"ms", 1e6};
inline constexpr Unit kInMegabytes{"MB", 1e6};
/// For numbers that are already in hundredths.
inline constexpr Unit kPercentSign{"%"};

struct Column {
  std::string name;
  std::optional<Align> align;      ///< By default to the right if it has a number.
  std::size_t most_columns = 0;    ///< Where a terminal clips its cells. With 0, it wraps them if it must.
  Unit unit;                       ///< Of all its numbers, where the header names it.
  std::string meaning;             ///< On a page, in small print.
  std::vector<std::string> above;  ///< Headers over its own, the outermost first. All columns have as many.
  std::vector<Cell> cells;         ///< One for each row.
  bool spare = false;              ///< A narrow terminal leaves it out.

  [[nodiscard]] bool has_number() const;
  /// Whether a reader would find neither a number nor a text in it.
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] Align alignment() const;
  /// "latency (ms)"
  [[nodiscard]] std::string header() const;
};

struct Row {
  Tone tone = Tone::plain;  ///< On a terminal, which colours whole lines.
  std::string group;        ///< On a page, a title over the neighbours that share it.
};

/// Whether Markdown has "20.5 ms" under "latency", as a terminal and a page do, or 20.5 under "latency (ms)", as CSV
/// and a workbook do.
enum class Units { in_cells, in_headers };

/// The one table that every format renders. No text in it is ever read as markup or a formula.
struct Table {
  std::string name;  ///< Of its sheet, its CSV file or its tab.
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::string caption;             ///< Above it.
  std::vector<std::string> notes;  ///< Below it.
  std::size_t naming_columns = 1;  ///< At the left. Over them, the upper headers name their levels.
  Units units = Units::in_cells;

  /// With a cell for each column.
  void add_row(std::vector<Cell> cells, Tone tone = Tone::plain);

  /// With a cell for each of `sources`, which are the same for all columns.
  void add_column(Column column, const auto& sources, const auto& cell_of) {
    rows.resize(sources.size());
    column.cells.reserve(sources.size());
    for (const auto& source : sources) column.cells.push_back(cell_of(source));
    columns.push_back(std::move(column));
  }

  /// Two more columns, with the ends of that column's intervals, if the table has it.
  void add_bounds(std::string_view column_name);

  /// Cuts the other rows.
  void keep_first(std::size_t count);
  void drop_empty_columns();
  /// For a sheet, where a gap is an empty cell: drops each column that is all gaps, and gives the reasons for a row's
  /// others in the column "reason".
  void explain_gaps();

  [[nodiscard]] std::optional<std::size_t> find(std::string_view column_name) const;
  /// How many rows of headers stand over the columns' own.
  [[nodiscard]] std::size_t levels() const { return columns.empty() ? 0 : columns.front().above.size(); }
  /// How many columns from `column` on share its upper header at `level`, and all above it.
  [[nodiscard]] std::size_t span(std::size_t level, std::size_t column) const;
  /// For a format with one row of headers: "onnxruntime · threads 2".
  [[nodiscard]] std::string whole_header(std::size_t column, Units placed) const;
};

struct Selected {
  std::string name;
  std::optional<std::string> renamed;
};

/// These columns in this order, as far as the table has them.
[[nodiscard]] Table select_columns(Table table, const std::vector<Selected>& wanted);

}  // namespace wisdom::report
