#include "wisdom/report/cell.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>

namespace wisdom::report {

std::string Number::interval_text() const {
  if (!interval) return "";
  const auto unit = unit_for(value);
  return fmt::format("{} – {}", unit.digits(interval->low), unit.digits(interval->high));
}

std::string_view prefix_of(Sign sign) {
  return std::array{"", "★ ", "≈ ", "▼ ", "✓ ", "? ", "≠ ", "▲ "}[static_cast<std::size_t>(sign)];
}

std::string Cell::shown() const {
  if (const auto* figure = number())
    return std::string(prefix_of(sign)) + (text.empty() ? figure->unit_for(figure->value).format(figure->value) : text);
  return gap() != nullptr && text.empty() ? "–" : text;
}

Cell number_cell(double value, std::string text) { return {std::move(text), Number{value}}; }

Cell count_cell(std::size_t count) { return number_cell(static_cast<double>(count)); }

Cell time_cell(double ns) { return {.value = Number{ns, time_unit}}; }

Cell size_cell(double bytes) { return {.value = Number{bytes, size_unit}}; }

Cell estimate_cell(const stats::Estimate& estimate, Unit (*unit_for)(double)) {
  return {.value = Number{estimate.median, unit_for, estimate.interval}};
}

Cell gap_cell(std::string reason, std::string text) { return {std::move(text), Gap{std::move(reason)}}; }

Cell toned_cell(Paragraph line) { return {.text = std::move(line.text), .tone = line.tone}; }

}  // namespace wisdom::report
