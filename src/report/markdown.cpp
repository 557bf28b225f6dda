#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {
namespace {

std::string escaped(std::string_view text) {
  std::string markdown;
  for (const char letter : printable_lines(text)) {
    if (std::string_view("\\`*_[]<>|&~$#").find(letter) != std::string_view::npos) markdown += '\\';
    markdown += letter == '\n' ? "<br>" : std::string(1, letter);
    // GitHub notifies whoever "@name" names, escaped or not.
    if (letter == '@') markdown += "<!-- -->";
  }
  return markdown;
}

std::string render(const Heading& heading) { return fmt::format("#### {}\n", escaped(heading.text)); }

std::string render(const Paragraph& paragraph) {
  const bool strong = paragraph.tone != Tone::plain && paragraph.tone != Tone::quiet;
  return fmt::format("{0}{1}{0}\n", strong ? "**" : "", escaped(trim(paragraph.text)));
}

std::string render(const Table& table) {
  std::string text = "|";
  std::string rule = "|";
  for (const auto& column : table.columns) {
    text += fmt::format(" {} |", escaped(column.title));
    rule += column.align == Align::right ? " --: |" : " :-- |";
  }
  text += '\n' + rule + '\n';
  for (const auto& row : table.rows) {
    for (const auto& cell : row.cells) text += fmt::format("| {} ", escaped(cell));
    text += "|\n";
  }
  return table.footer.empty() ? text : fmt::format("{}\n{}\n", text, escaped(table.footer));
}

}  // namespace

std::string to_markdown(const Document& document) {
  std::string text;
  for (const auto& block : document) {
    if (!text.empty()) text += '\n';
    text += std::visit([](const auto& content) { return render(content); }, block);
  }
  return text;
}

}  // namespace wisdom::report
