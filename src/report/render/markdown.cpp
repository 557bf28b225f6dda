#include "wisdom/report/render/markdown.hpp"

#include <cmath>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

std::string markdown_text(std::string_view text) {
  std::string markdown;
  for (const char letter : printable_lines(text)) {
    if (std::string_view("\\`*_[]<>|&~$#").find(letter) != std::string_view::npos) markdown += '\\';
    markdown += letter == '\n' ? "<br>" : std::string(1, letter);
    // GitHub notifies whoever "@name" names, escaped or not.
    if (letter == '@') markdown += "<!-- -->";
  }
  return markdown;
}

std::string markdown_block(const Heading& heading) { return fmt::format("#### {}\n", markdown_text(heading.text)); }

std::string markdown_block(const Paragraph& paragraph) {
  const bool strong = paragraph.tone != Tone::plain && paragraph.tone != Tone::quiet;
  return fmt::format("{0}{1}{0}\n", strong ? "**" : "", markdown_text(trim(paragraph.text)));
}

std::string rounded(double value) {
  const double size = std::abs(value);
  return size >= 100 || value == std::floor(value)
             ? fmt::format("{:.0f}", value)
             : fmt::format("{:.{}f}", value, 2 - static_cast<int>(std::floor(std::log10(size))));
}

/// Under a header that names the unit.
std::string bare_text(const Cell& cell, Unit unit) {
  const auto* number = cell.number();
  return number != nullptr       ? fmt::format("{}{}", prefix_of(cell.sign), rounded(number->value / unit.size))
         : cell.gap() != nullptr ? "–"
                                 : cell.text;
}

std::string markdown_block(const Table& table) {
  auto text = table.caption.empty() ? "|" : markdown_block(Paragraph{table.caption}) + "\n|";
  std::string rule = "|";
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    text += fmt::format(" {} |", markdown_text(table.whole_header(at, table.units)));
    rule += table.columns[at].alignment() == Align::right ? " --: |" : " :-- |";
  }
  text += '\n' + rule + '\n';
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    for (const auto& column : table.columns) {
      const auto& cell = column.cells[row];
      text += fmt::format("| {} ",
                          markdown_text(table.units == Units::in_cells ? cell.shown() : bare_text(cell, column.unit)));
    }
    text += "|\n";
  }
  for (const auto& note : table.notes) text += '\n' + markdown_block(Paragraph{note});
  return text;
}

}  // namespace

std::string to_markdown(const Document& document) {
  std::string text;
  for (const auto& block : document) {
    if (!text.empty()) text += '\n';
    text += std::visit([](const auto& content) { return markdown_block(content); }, block);
  }
  return inert_in_logs(text);
}

}  // namespace wisdom::report
