#include "wisdom/report/render/terminal.hpp"

#include <array>

#include <fmt/format.h>

#include "render/table_lines.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

std::string terminal_line(std::string_view text, Tone tone, Colour colour) {
  constexpr std::array kCodes{"", "1", "2", "1;32", "33", "31"};
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (colour == Colour::off || tone == Tone::plain) return fmt::format("{}\n", text);
  return fmt::format("\x1b[{}m{}\x1b[0m\n", kCodes[static_cast<std::size_t>(tone)], text);
}

std::string terminal_text(const Heading& heading, Colour colour, std::size_t /*columns*/) {
  return terminal_line(printable(heading.text), Tone::strong, colour);
}

std::string terminal_text(const Paragraph& paragraph, Colour colour, std::size_t /*columns*/) {
  return terminal_line(printable_lines(paragraph.text), paragraph.tone, colour);
}

std::string terminal_text(const Table& table, Colour colour, std::size_t columns) {
  auto text = table.caption.empty() ? "" : terminal_text(aside(table.caption), colour, columns);
  for (const auto& [line, tone] : table_lines(table, columns)) text += terminal_line(line, tone, colour);
  for (const auto& note : table.notes) {
    for (std::string_view rest = note; !rest.empty();)
      text += terminal_line("  " + printable(take_line(rest)), Tone::plain, colour);
  }
  return text;
}

}  // namespace

std::string to_terminal(const Document& document, Colour colour, std::size_t columns) {
  std::string text;
  for (const auto& block : document) {
    if (!text.empty()) text += '\n';
    text += std::visit([&](const auto& content) { return terminal_text(content, colour, columns); }, block);
  }
  return inert_in_logs(text);
}

}  // namespace wisdom::report
