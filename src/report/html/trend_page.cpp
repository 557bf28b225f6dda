#include <algorithm>

#include <fmt/format.h>

#include "html/pages.hpp"

namespace wisdom::report {
namespace {

constexpr std::array kPlotted{&kLatency, &kFirstAnswer, &kLoad, &kMemory};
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

Plots plots_of(const Trend& trend, const TrendLine& line) {
  Plots plots;
  for (const auto* measure : kPlotted) {
    Series series;
    for (const auto& [run, entry] : line.points) {
      const auto value = measure->value(entry);
      if (!value) continue;
      const auto x = static_cast<double>(run);
      const bool follows = !series.points.empty() && series.points.back().x == x - 1;
      const bool comparable = entry.comparison && !entry.comparison->changes.empty();
      series.points.push_back({x, value->median, value->interval,
                               fmt::format("{}: {}", run_name(trend.runs[run]->origin), measure->text(value->median)),
                               !follows || !comparable});
    }
    if (series.points.empty()) continue;
    plots.plots.push_back({std::string(measure->name),
                           std::string(measure->meaning),
                           run_axis(trend),
                           fitting_axis(measure->name, heights({series}), measure->unit_for),
                           {series}});
  }
  return plots;
}

/// A table of points: `names[n]` stands before `entries[n]`.
Grid grid_of(const std::string& title, Cells names, const std::vector<const Entry*>& entries) {
  std::vector<const Measure*> measures;
  std::ranges::copy_if(kPlotted, std::back_inserter(measures), [&](const Measure* measure) {
    return measure == &kLatency ||
           std::ranges::any_of(entries, [&](const Entry* entry) { return measure->value(*entry).has_value(); });
  });
  std::ranges::copy_if(measures_of(entries), std::inserter(measures, measures.begin() + 1),
                       [](const Measure* measure) { return measure->metric != nullptr; });
  Grid grid{.caption = "Under each figure is its change since the case's last ok result.", .head = {{{title}}}};
  for (const auto* measure : measures) grid.head.front().push_back(number_head(measure->name));
  for (std::size_t at = 0; const auto* entry : entries) {
    Cells row{std::move(names[at++])};
    if (entry->comparison && entry->comparison->verdict != compare::Verdict::pass && !entry->result->failure)
      row.front().below.push_back(
          {entry->comparison->reasons.front(), marked_verdict(entry->comparison->verdict).tone});
    for (const auto* measure : measures) {
      row.push_back(figure_cell(*entry, *measure));
      if (!entry->result->failure) continue;
      row.back().span = measures.size();
      break;
    }
    grid.add(std::move(row));
  }
  return grid;
}

void add_line(Blocks& blocks, const Trend& trend, const TrendLine& line) {
  Cells names;
  std::vector<const Entry*> entries;
  for (const auto& [run, entry] : line.points) {
    auto& name = names.emplace_back(Cell{.text = fmt::format("{}. {}", run + 1, run_name(trend.runs[run]->origin)),
                                         .key = static_cast<double>(run)});
    if (case_name(*entry.result) != line.name) name.below.push_back({case_name(*entry.result)});
    for (const auto& warning : entry.summary.warnings) name.below.push_back({"Warning: " + warning, Tone::warning});
    entries.push_back(&entry);
  }
  blocks.insert(blocks.end(),
                {aside("Upright lines are 95% intervals. The curve breaks where a run lacks the figure, or "
                       "cannot be compared with the one before."),
                 plots_of(trend, line), grid_of("run", std::move(names), entries)});
}

}  // namespace

Page page_of(const Trend& trend) {
  const auto& lines = trend.lines;
  Page page{.title = fmt::format("Trend over {} runs", trend.runs.size()),
            .subtitle = lines.size() == 1 ? lines.front().name : counted(lines.size(), "case"),
            .blocks = {Lead{lead(trend)}},
            .footer = "Measured by wisdom-bench"};
  if (lines.size() == 1) {
    add_line(page.blocks, trend, lines.front());
    return page;
  }
  const auto drawn = std::clamp<std::size_t>(kMostTrendPoints / trend.runs.size(), 1, kMostFolds);
  Cells names;
  std::vector<const Entry*> latest;
  for (const auto& line : lines) {
    const auto& [run, entry] = line.points.back();
    auto& name = names.emplace_back(Cell{line.name});
    latest.push_back(&entry);
    if (run + 1 < trend.runs.size()) name.below = {{"last run at " + run_name(trend.runs[run]->origin), Tone::warning}};
    if (page.folds.size() == drawn) continue;
    auto& fold = page.folds.emplace_back(
        Fold{fmt::format("case-{}", names.size()), line.name,
             entry.comparison ? marked_verdict(entry.comparison->verdict) : aside("nothing to compare with")});
    fold.open = names.size() == 1;
    name.link = "#" + fold.anchor;
    add_line(fold.blocks, trend, line);
  }
  page.blocks.insert(page.blocks.end(), {Heading{"The latest results"}, grid_of("case", std::move(names), latest),
                                         Heading{"Each case over time"}});
  if (drawn < lines.size())
    page.blocks.emplace_back(
        aside(fmt::format("The first {} of {}, the worst first. The workbook has all.", drawn, lines.size())));
  return page;
}

}  // namespace wisdom::report
