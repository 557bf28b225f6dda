#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {
namespace {

std::string line(std::string_view text, Tone tone, Colour colour) {
  constexpr std::array kCodes{"", "1", "2", "1;32", "33", "31"};
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (colour == Colour::off || tone == Tone::plain) return fmt::format("{}\n", text);
  return fmt::format("\x1b[{}m{}\x1b[0m\n", kCodes[static_cast<std::size_t>(tone)], text);
}

std::string render(const Heading& heading, Colour colour) {
  return line(printable(heading.text), Tone::strong, colour);
}

std::string render(const Paragraph& paragraph, Colour colour) {
  return line(printable_lines(paragraph.text), paragraph.tone, colour);
}

std::string render(const Table& table, Colour colour) {
  std::vector<Row> rows{{.tone = Tone::quiet}};
  for (const auto& column : table.columns) rows.front().cells.push_back(printable(column.title));
  for (auto row : table.rows) {
    for (std::size_t at = 0; auto& cell : row.cells) {
      const auto most = table.columns[at++].most_columns;
      cell = most > 0 ? clip(printable(cell), most) : printable(cell);
    }
    row.cells.front().insert(0, "  ");
    rows.push_back(std::move(row));
  }

  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& row : rows) {
    for (std::size_t at = 0; at < widths.size(); ++at) widths[at] = std::max(widths[at], display_width(row.cells[at]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string cells;
    for (std::size_t at = 0; at < widths.size(); ++at) {
      const std::string padding(widths[at] - display_width(row.cells[at]), ' ');
      cells += table.columns[at].align == Align::left ? row.cells[at] + padding : padding + row.cells[at];
      cells += "  ";
    }
    text += line(cells, row.tone, colour);
  }
  std::istringstream footer(table.footer);
  for (std::string part; getline(footer, part);) text += line("  " + printable(part), Tone::plain, colour);
  return text;
}

}  // namespace

std::string to_terminal(const Document& document, Colour colour) {
  std::string text;
  for (const auto& block : document) {
    if (!text.empty()) text += '\n';
    text += std::visit([&](const auto& content) { return render(content, colour); }, block);
  }
  return text;
}

}  // namespace wisdom::report
