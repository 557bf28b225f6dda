#include <algorithm>
#include <array>
#include <cstdint>

#include "render/xlsx_layout.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

/// Okabe and Ito's, as on the pages.
constexpr std::array<lxw_color_t, 7> kSeriesColours{0x0072B2, 0x56B4E9, 0x000001, 0xF0E442,
                                                    0xE69F00, 0x009E73, 0xCC79A7};

bool has_bars(const SheetChart& plan) { return plan.kind == ChartKind::bars || plan.kind == ChartKind::stacked_bars; }

void style_series(lxw_chart_series* series, ChartKind kind, lxw_color_t colour) {
  lxw_chart_fill fill{.color = colour};
  lxw_chart_line line{.color = kind == ChartKind::stacked_bars ? lxw_color_t{LXW_COLOR_WHITE} : colour};
  if (kind != ChartKind::scatter) chart_series_set_line(series, &line);
  if (kind == ChartKind::scatter || kind == ChartKind::line) {
    chart_series_set_marker_type(series, LXW_CHART_MARKER_CIRCLE);
    chart_series_set_marker_fill(series, &fill);
  } else {
    chart_series_set_fill(series, &fill);
  }
}

/// Null if the sheet has nothing to draw.
lxw_chart* make_chart(lxw_workbook* workbook, const SheetChart& plan, const Table& sheet) {
  constexpr std::array<std::uint8_t, 4> kTypes{LXW_CHART_BAR, LXW_CHART_BAR_STACKED, LXW_CHART_SCATTER, LXW_CHART_LINE};
  const auto categories = sheet.find(plan.categories);
  if (!categories || plan.rows == 0) return nullptr;
  const auto head = header_row(sheet);
  const auto first = static_cast<lxw_row_t>(head + 1 + plan.first_row);
  const auto last = static_cast<lxw_row_t>(first + plan.rows - 1);
  const auto x = static_cast<lxw_col_t>(*categories);
  lxw_chart* chart = nullptr;
  for (std::size_t at = 0; at < plan.values.size(); ++at) {
    const auto values = sheet.find(plan.values[at]);
    if (!values) continue;
    if (chart == nullptr) chart = workbook_add_chart(workbook, kTypes[static_cast<std::size_t>(plan.kind)]);
    const auto y = static_cast<lxw_col_t>(*values);
    auto* series = chart_add_series(chart, nullptr, nullptr);
    chart_series_set_categories(series, sheet.name.c_str(), first, x, last, x);
    chart_series_set_values(series, sheet.name.c_str(), first, y, last, y);
    chart_series_set_name_range(series, sheet.name.c_str(), head, y);
    style_series(series, plan.kind, kSeriesColours[at % kSeriesColours.size()]);
  }
  if (chart == nullptr) return nullptr;
  lxw_chart_font font{.size = 12};
  chart_title_set_name(chart, printable(plan.title).c_str());
  chart_title_set_name_font(chart, &font);
  chart_legend_set_position(chart, plan.values.size() > 1 ? LXW_CHART_LEGEND_BOTTOM : LXW_CHART_LEGEND_NONE);
  // The library's x axis is the horizontal one, also where bars lie along it.
  const bool bars = has_bars(plan);
  auto* value_axis = bars ? chart->x_axis : chart->y_axis;
  chart_axis_set_name(value_axis, plan.value_title.c_str());
  chart_axis_set_min(value_axis, 0);
  lxw_chart_line rule{.color = kHeaderFill};
  chart_axis_major_gridlines_set_line(value_axis, &rule);
  chart_axis_set_num_format(value_axis, "General");
  if (bars) {
    chart_axis_set_reverse(chart->y_axis);
    chart_axis_set_crossing_max(chart->y_axis);
    chart_set_series_gap(chart, 50);
  } else {
    chart_axis_set_name(chart->x_axis, sheet.columns[x].header().c_str());
  }
  return chart;
}

}  // namespace

void add_charts(lxw_workbook* workbook, const Workbook& book) {
  constexpr double kDefaultRows = 14.4;  // That a chart covers at a scale of 1.
  lxw_worksheet* page = nullptr;
  lxw_row_t row = 0;
  for (const auto& plan : book.charts) {
    auto* chart = make_chart(workbook, plan, *std::ranges::find(book.sheets, plan.sheet, &Table::name));
    if (chart == nullptr) continue;
    if (page == nullptr) page = workbook_add_worksheet(workbook, "Charts");
    const auto height = static_cast<lxw_row_t>(has_bars(plan) ? 9 + plan.rows * 3 / 2 : 18);
    lxw_chart_options options{.x_offset = 8, .y_offset = 8, .x_scale = 2.2, .y_scale = height / kDefaultRows};
    worksheet_insert_chart_opt(page, row, 0, chart, &options);
    row += height + 1;
  }
  if (page != nullptr) worksheet_fit_to_pages(page, 1, 0);
}

}  // namespace wisdom::report
