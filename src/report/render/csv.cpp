#include "render/csv.hpp"

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

std::string csv_field(std::string_view text) {
  const auto first = trim(text).substr(0, 1);
  std::string field = first.find_first_of("=+-@'") == 0 ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string to_csv(const Table& table) {
  std::string csv;
  for (std::size_t at = 0; at < table.columns.size(); ++at)
    csv.append(at == 0 ? "" : ",").append(csv_field(printable(table.whole_header(at, Units::in_headers))));
  csv += "\r\n";
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (const auto& column : table.columns) {
      if (&column != table.columns.data()) csv += ',';
      const auto& cell = column.cells[row];
      if (const auto* number = cell.number()) {
        csv += fmt::format("{}", number->value / column.unit.size);
      } else if (cell.gap() == nullptr) {
        csv += csv_field(printable_lines(cell.text));
      }
    }
    csv += "\r\n";
  }
  return csv;
}

}  // namespace wisdom::report
