#include <array>

#include <inja/inja.hpp>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {
namespace {

constexpr std::string_view kPage =
#include "page.html.inc"
    ;

const char* class_of(Tone tone) {
  constexpr std::array kClasses{"plain", "strong", "quiet", "good", "warning", "bad"};
  return kClasses[static_cast<std::size_t>(tone)];
}

Json data_of(const Heading& heading) { return {{"kind", "heading"}, {"text", printable(heading.text)}}; }

Json data_of(const Paragraph& paragraph) {
  return {{"kind", "paragraph"}, {"text", printable_lines(paragraph.text)}, {"tone", class_of(paragraph.tone)}};
}

Json data_of(const Table& table) {
  const auto cell = [&](const std::string& text, std::size_t column) -> Json {
    return {{"text", printable(text)}, {"align", table.columns[column].align == Align::left ? "left" : "right"}};
  };
  Json data{{"kind", "table"}, {"rows", Json::array()}, {"footer", printable_lines(table.footer)}};
  for (std::size_t at = 0; const auto& column : table.columns) data["columns"].push_back(cell(column.title, at++));
  for (const auto& row : table.rows) {
    auto& entry = data["rows"].emplace_back(Json{{"tone", class_of(row.tone)}});
    for (std::size_t at = 0; const auto& text : row.cells) entry["cells"].push_back(cell(text, at++));
  }
  return data;
}

}  // namespace

std::string to_html(const Document& document, const std::string& title) {
  Json data{{"title", printable(title)}, {"blocks", Json::array()}};
  for (const auto& block : document) {
    data["blocks"].push_back(std::visit([](const auto& content) { return data_of(content); }, block));
  }
  inja::Environment environment;
  environment.set_html_autoescape(true);
  environment.set_trim_blocks(true);
  return environment.render(kPage, data);
}

}  // namespace wisdom::report
