#include "wisdom/report/render/terminal.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

std::string terminal_line(std::string_view text, Tone tone, Colour colour) {
  constexpr std::array kCodes{"", "1", "2", "1;32", "33", "31"};
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (colour == Colour::off || tone == Tone::plain) return fmt::format("{}\n", text);
  return fmt::format("\x1b[{}m{}\x1b[0m\n", kCodes[static_cast<std::size_t>(tone)], text);
}

std::string terminal_text(const Heading& heading, Colour colour) {
  return terminal_line(printable(heading.text), Tone::strong, colour);
}

std::string terminal_text(const Paragraph& paragraph, Colour colour) {
  return terminal_line(printable_lines(paragraph.text), paragraph.tone, colour);
}

/// The header and then each cell, all as wide as the widest.
std::vector<std::string> padded_column(const Table& table, std::size_t at) {
  const auto& column = table.columns[at];
  std::vector<std::string> texts{printable(table.whole_header(at, Units::in_cells))};
  for (const auto& cell : column.cells) {
    const auto text = printable(cell.shown());
    texts.push_back((at == 0 ? "  " : "") + (column.most_columns > 0 ? clip(text, column.most_columns) : text));
  }
  std::size_t width = 0;
  for (const auto& text : texts) width = std::max(width, display_width(text));
  const bool left = column.alignment() == Align::left;
  for (auto& text : texts) text.insert(left ? text.size() : 0, width - display_width(text), ' ');
  return texts;
}

std::string terminal_text(const Table& table, Colour colour) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    for (std::size_t at = 0; const auto& cell : padded_column(table, column)) lines[at++].append(cell).append("  ");
  }
  auto text = table.caption.empty() ? "" : terminal_text(aside(table.caption), colour);
  for (std::size_t at = 0; at < lines.size(); ++at)
    text += terminal_line(lines[at], at == 0 ? Tone::quiet : table.rows[at - 1].tone, colour);
  for (const auto& note : table.notes) {
    for (std::string_view rest = note; !rest.empty();)
      text += terminal_line("  " + printable(take_line(rest)), Tone::plain, colour);
  }
  return text;
}

}  // namespace

std::string to_terminal(const Document& document, Colour colour) {
  std::string text;
  for (const auto& block : document) {
    if (!text.empty()) text += '\n';
    text += std::visit([&](const auto& content) { return terminal_text(content, colour); }, block);
  }
  return inert_in_logs(text);
}

}  // namespace wisdom::report
