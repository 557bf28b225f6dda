#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wisdom/report/table.hpp"

/// The markup of lines, cells and rows, with each text escaped.
namespace wisdom::report {

[[nodiscard]] std::string_view class_of(Tone tone);

[[nodiscard]] std::string element(std::string_view tag, const Paragraph& line);

/// Alone in an element of this name, across `span` columns.
[[nodiscard]] std::string cell_html(const Cell& cell, std::string_view tag, Align align = Align::left,
                                    std::size_t span = 1);

/// The inside of each `<tr>` of the head.
[[nodiscard]] std::vector<std::string> head_html(const Table& table);

/// The inside of each `<tr>` of the body.
[[nodiscard]] std::vector<std::string> body_html(const Table& table);

}  // namespace wisdom::report
