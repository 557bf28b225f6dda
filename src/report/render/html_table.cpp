#include "render/html_table.hpp"

#include <array>
#include <iterator>

#include <fmt/format.h>

#include "render/svg.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

std::string_view class_of(Tone tone) {
  return std::array{"", "strong", "quiet", "good", "warning", "bad"}[static_cast<std::size_t>(tone)];
}

std::string element(std::string_view tag, const Paragraph& line) {
  if (line.tone == Tone::plain) return fmt::format("<{0}>{1}</{0}>", tag, html_text(line.text));
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, class_of(line.tone), html_text(line.text));
}

std::string cell_html(const Cell& cell, std::string_view tag, Align align, std::size_t span) {
  auto html = fmt::format("<{}", tag);
  const auto out = std::back_inserter(html);
  if (align == Align::right || cell.tone != Tone::plain) {
    const std::string_view side = align == Align::left ? "" : cell.tone == Tone::plain ? "n" : "n ";
    fmt::format_to(out, R"( class="{}{}")", side, class_of(cell.tone));
  }
  if (span > 1) fmt::format_to(out, R"( colspan="{}")", span);
  const auto* number = cell.number();
  if (number != nullptr) fmt::format_to(out, R"( data-key="{:.9g}")", number->value);
  const auto text = html_text(number != nullptr ? cell.shown() : std::string(prefix_of(cell.sign)) + cell.text);
  if (cell.link.empty()) {
    fmt::format_to(out, ">{}", text);
  } else {
    fmt::format_to(out, R"(><a href="{}">{}</a>)", html_text(cell.link), text);
  }
  if (number != nullptr && number->interval) html += element("small", aside(number->interval_text()));
  if (cell.gap() != nullptr && cell.text.empty()) html += element("small", aside(cell.gap()->reason));
  for (const auto& line : cell.below) html += element("small", line);
  fmt::format_to(out, "</{}>", tag);
  return html;
}

std::vector<std::string> head_html(const Table& table) {
  constexpr std::size_t kLongestHeader = 60;
  std::vector<std::string> rows(table.levels() + 1);
  for (std::size_t level = 0; level < table.levels(); ++level) {
    for (std::size_t at = 0, span = 0; at < table.columns.size(); at += span) {
      span = table.span(level, at);
      rows[level] += cell_html({clip(table.columns[at].above[level], kLongestHeader)}, "th", Align::left, span);
    }
  }
  for (const auto& column : table.columns) {
    Cell head{column.name};
    if (!column.meaning.empty()) head.below.push_back({column.meaning});
    rows.back() += cell_html(head, "th", column.alignment());
  }
  return rows;
}

std::vector<std::string> body_html(const Table& table) {
  const auto& columns = table.columns;
  std::vector<std::string> rows(table.rows.size());
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const auto align = columns[at].alignment();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto& cell = columns[at].cells[row];
      if (cell.merged) continue;
      auto end = at + 1;
      while (end < columns.size() && columns[end].cells[row].merged) ++end;
      const bool is_text = cell.number() == nullptr && cell.gap() == nullptr;
      rows[row] += cell_html(cell, "td", is_text ? Align::left : align, end - at);
    }
  }
  return rows;
}

}  // namespace wisdom::report
