#pragma once

#include "chart.hpp"

/// Horizontal places are percentages and nothing is scaled, so a chart fits any width and its text keeps its size.
namespace wisdom::report {

/// Safe as the content of an element or of a quoted attribute. Control characters other than line ends are spelt out.
[[nodiscard]] std::string html_text(std::string_view text);

[[nodiscard]] std::string strip_svg(const Strip& strip, const Axis& axis, double height = 36);
/// The axis under some strips.
[[nodiscard]] std::string axis_svg(const Axis& axis);

[[nodiscard]] std::string plot_svg(const Plot& plot);
/// The mark of a series, for a legend.
[[nodiscard]] std::string key_svg(std::size_t series);

}  // namespace wisdom::report
