#pragma once

#include <string>
#include <variant>
#include <vector>

/// What to show, apart from how. Every string is plain text, and each renderer escapes it.
namespace wisdom::report {

enum class Tone { plain, strong, quiet, good, warning, bad };

enum class Align { left, right };

struct Column {
  std::string title;
  Align align = Align::left;
  std::size_t most_columns = 0;  ///< Where a terminal clips its cells; 0 is nowhere.
};

struct Row {
  std::vector<std::string> cells;  ///< One for each column.
  Tone tone = Tone::plain;
};

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::string footer;

  /// Drops each column that has nothing in any row.
  void drop_empty_columns();
};

struct Heading {
  std::string text;
};

/// Lines that belong together.
struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
};

using Document = std::vector<std::variant<Heading, Paragraph, Table>>;

void append(Document& document, const Document& more);

enum class Colour { off, on };

[[nodiscard]] std::string to_terminal(const Document& document, Colour colour);
/// As GitHub reads it.
[[nodiscard]] std::string to_markdown(const Document& document);

}  // namespace wisdom::report
