#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text_file.hpp"

namespace wisdom::inputs {

/// As a separator, it leaves each row one cell.
inline constexpr char kNoSeparator = '\n';

struct Row {
  /// Without their quotation marks and the white space at their ends, and without the empty ones at the row's end.
  std::vector<std::string> cells;
  std::size_t width = 0;  ///< With those empty ones.
  std::size_t line = 0;   ///< Where it starts, from 1.
  bool unclosed = false;  ///< A cell opens a quotation that doesn't end with it, and was taken as it stands.
  bool stray = false;     ///< Or that ends only after tabs and line breaks, and was likewise.

  [[nodiscard]] std::size_t filled() const;
};

/// The rows of a CSV or TSV file, blank ones included. A cell that is wholly in quotation marks, with any inside it
/// doubled or else after a backslash, may hold separators and line breaks. Any other marks are text, since corpora are
/// seldom quoted.
class Rows {
 public:
  Rows(const TextFile& file, char separator);

  /// Throws `Fault::input` for a row that is over the limit of a line.
  [[nodiscard]] std::optional<Row> next();

 private:
  [[nodiscard]] std::optional<std::string> take_quoted(Row& row, char escape);

  const TextFile* file_;
  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

/// The separator that Excel's first line `sep=;` names. `Rows` skips that line.
[[nodiscard]] std::optional<char> declared_separator(const TextFile& file);

}  // namespace wisdom::inputs
