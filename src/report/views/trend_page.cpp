#include <algorithm>

#include <fmt/format.h>

#include "views/case_cells.hpp"
#include "views/key_points.hpp"
#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "wisdom/report/views/history_view.hpp"
#include "wisdom/stats/change_points.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

const std::array kPlotted{&kLatency, &kFirstAnswer, &kLoad, &kMemory};
constexpr std::size_t kMostLabels = 4;
/// Over all the cases that have charts.
constexpr std::size_t kMostTrendPoints = 1000;

Axis run_axis(const Trend& trend) {
  const auto count = trend.runs.size();
  Axis axis{"run, the oldest first", -0.5, static_cast<double>(count) - 0.5};
  const auto stride = (count + kMostLabels - 1) / kMostLabels;
  for (auto run = (count - 1) % stride; run < count; run += stride) {
    const auto& origin = trend.runs[run]->origin;
    axis.ticks.push_back({static_cast<double>(run),
                          origin.commit ? origin.commit->substr(0, 7) : fmt::format("run {}", run + 1),
                          origin.started.size() >= 10 ? origin.started.substr(5, 5) : ""});
  }
  return axis;
}

/// The corners of a line, with an upright part at each step.
Series levels_of(const Trend& trend, const TrendLine& line, const Metric* metric) {
  const auto found = trend.history.levels.find({line.points.back().entry.result->id, metric});
  if (found == trend.history.levels.end() || found->second.size() < 2 * stats::kShortestLevel) return {};
  Series corners;
  auto& points = corners.points;
  for (const auto& [run, value, begins, steps] : found->second) {
    const auto x = static_cast<double>(run);
    if (steps) {
      points.back().x = x - 0.5;
      points.push_back({x - 0.5, value});
    }
    const bool runs_on =
        !begins && !points.back().apart && points.back().y == value && points[points.size() - 2].y == value;
    if (runs_on) points.pop_back();
    points.push_back({.x = x, .y = value, .apart = begins});
  }
  return corners;
}

Plots plots_of(const Trend& trend, const TrendLine& line) {
  Plots plots;
  for (const auto* metric : kPlotted) {
    Series series;
    for (const auto& [run, entry] : line.points) {
      const auto value = entry.figure(*metric);
      if (!value) continue;
      const auto x = static_cast<double>(run);
      const bool follows = !series.points.empty() && series.points.back().x == x - 1;
      const bool comparable = entry.comparison && !entry.comparison->changes.empty();
      series.points.push_back({x, value->median, value->interval,
                               fmt::format("{}: {}", run_name(trend.runs[run]->origin), metric->text(value->median)),
                               !follows || !comparable});
    }
    if (series.points.empty()) continue;
    const auto levels = levels_of(trend, line, metric);
    plots.plots.push_back({.title = std::string(metric->name),
                           .caption = std::string(metric->meaning),
                           .x = run_axis(trend),
                           .y = fitting_axis(metric->name, heights({series, levels}), metric->units().suiting),
                           .series = {series},
                           .levels = levels.points});
  }
  return plots;
}

/// A table of points: `names[n]` stands before `entries[n]`.
Table points_table(const std::string& title, std::vector<Cell> names, const Entries& entries) {
  Metrics figures;
  std::ranges::copy_if(kPlotted, std::back_inserter(figures), [&](const Metric* metric) {
    return metric == &kLatency ||
           std::ranges::any_of(entries, [&](const AnalyzedCase* entry) { return entry->figure(*metric).has_value(); });
  });
  std::ranges::copy_if(metrics_of(entries), std::inserter(figures, figures.begin() + 1),
                       [](const Metric* metric) { return metric->is_of_task(); });
  for (std::size_t at = 0; const auto* entry : entries) {
    auto& name = names[at++];
    if (entry->comparison && entry->comparison->verdict != compare::Verdict::pass && !entry->result->failure)
      name.below.push_back({entry->comparison->reasons.front(), marked_verdict(entry->comparison->verdict).tone});
  }
  Table table{.columns = {{.name = title, .align = Align::left, .cells = std::move(names)}},
              .caption = "Under each figure is its change since the case's last ok result."};
  add_figure_columns(table, entries, figures);
  return table;
}

void add_line(Blocks& blocks, const Trend& trend, const TrendLine& line) {
  std::vector<Cell> names;
  Entries entries;
  for (const auto& [run, entry] : line.points) {
    auto& name = names.emplace_back(
        number_cell(static_cast<double>(run), fmt::format("{}. {}", run + 1, run_name(trend.runs[run]->origin))));
    if (entry.result->id != line.points.back().entry.result->id) name.below.push_back({entry.result->id});
    for (const auto& warning : entry.summary.warnings) name.below.push_back({"Warning: " + warning, Tone::warning});
    entries.push_back(&entry);
  }
  blocks.insert(blocks.end(), {aside("Upright lines are 95% intervals, and dashes the lasting level. The curve breaks "
                                     "where a run lacks the figure, or "
                                     "cannot be compared with the one before."),
                               plots_of(trend, line), points_table("run", std::move(names), entries)});
}

}  // namespace

Page page_of(const Trend& trend) {
  const auto& lines = trend.lines;
  Page page{.title = fmt::format("Trend over {} runs", trend.runs.size()),
            .subtitle = lines.size() == 1 ? lines.front().name : counted(lines.size(), "case"),
            .blocks = {KeyPoints{key_points(trend)}},
            .footer = "Measured by wisdom-bench"};
  if (!trend.history.changes.empty())
    page.blocks.insert(page.blocks.end(), {Heading{"Lasting changes"}, changes_table(trend.history)});
  if (lines.size() == 1) {
    add_line(page.blocks, trend, lines.front());
    return page;
  }
  const auto drawn = std::clamp<std::size_t>(kMostTrendPoints / trend.runs.size(), 1, kMostSections);
  std::vector<Cell> names;
  Entries latest;
  for (const auto& line : lines) {
    const auto& [run, entry] = line.points.back();
    auto& name = names.emplace_back(Cell{line.name});
    latest.push_back(&entry);
    if (run + 1 < trend.runs.size()) name.below = {{"last run at " + run_name(trend.runs[run]->origin), Tone::warning}};
    if (page.sections.size() == drawn) continue;
    auto& section = page.sections.emplace_back(
        Section{fmt::format("case-{}", names.size()), line.name,
                entry.comparison ? marked_verdict(entry.comparison->verdict) : aside("nothing to compare with")});
    section.open = names.size() == 1;
    name.link = "#" + section.anchor;
    add_line(section.blocks, trend, line);
  }
  page.blocks.insert(page.blocks.end(), {Heading{"The latest results"}, points_table("case", std::move(names), latest),
                                         Heading{"Each case over time"}});
  if (drawn < lines.size())
    page.blocks.emplace_back(
        aside(fmt::format("The first {} of {}, the worst first. The workbook has all.", drawn, lines.size())));
  return page;
}

}  // namespace wisdom::report
