#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "sheets/tables.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

/// One figure, or its change, across all of the matrix's columns.
struct Panel {
  const Measure* measure = nullptr;
  bool change = false;

  [[nodiscard]] std::string header() const {
    return change ? fmt::format("{} change (%)", measure->name) : measure->header();
  }
};

Value value_of(const Entry& entry, const Panel& panel, Rank rank) {
  constexpr std::array kMarks{Mark::none, Mark::best, Mark::near_best, Mark::worst};
  const auto& result = *entry.result;
  if (result.failure)
    return {.text = fmt::format("{}: {}", marked_outcome(result).text, brief_cause(result, 60)),
            .mark = mark_of(result)};
  const auto figure = panel.measure->value(entry);
  if (!figure)
    return {.text = panel.measure->metric != nullptr ? "ok, but has none" : "ok, but not reported by its worker",
            .mark = Mark::idle};
  if (!panel.change)
    return {.number = figure->median / panel.measure->sheet_unit.size, .mark = kMarks[static_cast<std::size_t>(rank)]};
  const auto [share, verdict] = movement(entry, *panel.measure);
  if (!share) return {.text = verdict.text, .mark = Mark::idle};
  return {.number = 100 * *share,
          .mark = verdict.tone == Tone::bad       ? Mark::regression
                  : verdict.tone == Tone::warning ? Mark::doubtful
                                                  : Mark::none};
}

void add_headers(Sheet& sheet, const Matrix& matrix, const std::vector<Panel>& panels) {
  const auto depth = matrix.levels.size();
  // The innermost level shares the row of the filters.
  for (std::size_t level = 0; level < depth; ++level)
    sheet.upper_headers.emplace_back(sheet.headers.size(), level == 0 ? "figure" : matrix.levels[level - 1]);
  for (const auto& panel : panels) {
    for (const auto& column : matrix.columns) {
      for (std::size_t level = 0; level < depth; ++level) {
        const bool bare_number = level > 0 && matrix.levels[level - 1] == "batch";
        sheet.upper_headers[level].push_back(level == 0 ? panel.header()
                                                        : (bare_number ? "batch " : "") + column[level - 1]);
      }
      const bool numeric = depth > 0 && (matrix.levels.back() == "batch" || matrix.levels.back() == "threads");
      sheet.headers.push_back(depth == 0 ? panel.header()
                              : numeric  ? fmt::format("{} {}", matrix.levels.back(), column.back())
                                         : column.back());
    }
  }
}

}  // namespace

Sheet summary_sheet(const Survey& survey, const Matrix& matrix, std::span<const Measure* const> measures) {
  Sheet sheet{.name = "Summary", .headers = {"model", "task and labels"}, .naming_columns = 2};
  std::vector<Panel> panels;
  for (const auto* measure : measures) {
    panels.push_back({measure});
    if (survey.baseline) panels.push_back({measure, true});
  }
  add_headers(sheet, matrix, panels);
  for (const auto& row : matrix.rows) {
    auto& values = sheet.rows.emplace_back() = {
        {row.variant.empty() ? row.model : fmt::format("{} {}", row.model, row.variant)}, {row.group}};
    for (const auto& panel : panels) {
      auto ranks = rank(row, *panel.measure);
      for (std::size_t column = 0; column < matrix.columns.size(); ++column) {
        const auto cell = row.cells.find(column);
        values.push_back(cell == row.cells.end() ? Value{std::string(kNotAsked)}
                                                 : value_of(*cell->second, panel, ranks[column]));
      }
    }
  }
  if (matrix.columns.size() > 1) sheet.legend = "★ best of its row   ≈ too close to the best to tell   ▼ worst   ";
  if (std::ranges::any_of(survey.run->cases, [](const auto& result) { return result.failure.has_value(); }))
    sheet.legend += "✕ failed   △ failed as expected   ○ never ran to the end   ";
  if (survey.baseline) sheet.legend += "▲ regression   ? inconclusive";
  sheet.legend = std::string(trim(sheet.legend));
  return sheet;
}

}  // namespace wisdom::report
