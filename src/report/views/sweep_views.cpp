#include <algorithm>

#include <fmt/format.h>

#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "wisdom/analysis/alternatives.hpp"
#include "wisdom/analysis/sweeps.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostPlots = 12;
constexpr std::size_t kMostListed = 400;

void add_listed(Blocks& blocks, Table table) {
  if (table.rows.size() > kMostListed)
    table.caption = fmt::format("The first {} of {}. Each model's page has its own.", kMostListed, table.rows.size());
  table.keep_first(kMostListed);
  blocks.emplace_back(std::move(table));
}

/// Of sweeps of one model and setting.
Plot sweep_plot(std::span<const Sweep> sweeps) {
  const auto& first = *sweeps.front().points.front().result;
  const auto& setting = sweeps.front().setting;
  Plot plot{.title = fmt::format("{}, by {}", model_name(first), setting)};
  stats::Values values;
  for (const auto& sweep : sweeps) {
    auto& series = plot.series.emplace_back(Series{sweeps.size() > 1 ? sweep.name : ""});
    for (const auto& [value, latency, result] : sweep.points) {
      series.points.push_back({values.emplace_back(value), latency.median, latency.interval,
                               fmt::format("{} at {}", format_ns(latency.median), value)});
      if (result->candidates && result->candidates->generated > 0) plot.caption = "Some candidates are generated.";
    }
  }
  plot.x = settings_axis(setting == "length"  ? "length (tokens)"
                         : setting == "batch" ? "batch (inputs)"
                         : setting == "idle"  ? "idle (ms)"
                                              : setting,
                         values);
  plot.y = fitting_axis(kLatency.name, heights(plot.series), time_unit);
  return plot;
}

/// Each precision is a series. `share_of` gives one of the measures of agreement.
void add_agreement_plot(Plots& plots, const AnalyzedRun& analyzed, const std::vector<Alternative>& alternatives,
                        std::optional<double> quality::Agreement::* share_of, Plot plot, Unit unit) {
  std::map<std::string, Series> by_precision;
  double fastest = 1;
  for (const auto& [result, reference, speed_up, agreement] : alternatives) {
    const auto& precision = result->settings.precision;
    if (!speed_up || !(agreement.*share_of) || precision == reference->settings.precision) continue;
    by_precision[precision].points.push_back(
        {speed_up->median, *(agreement.*share_of), {}, analyzed.entry_of(result).name, true});
    fastest = std::max(fastest, speed_up->median);
  }
  if (by_precision.empty()) return;
  for (auto& [precision, series] : by_precision) plot.series.push_back({precision, std::move(series.points)});
  plot.x = linear_axis("speed-up over fp32", {0, fastest}, {"times", 1});
  const double least = std::min(std::ranges::min(heights(plot.series)), unit.name.empty() ? 0.999 : 0.9);
  plot.y = linear_axis(plot.y.title, {least, 1}, unit);
  plots.plots.push_back(std::move(plot));
}

}  // namespace

Table sweeps_table(const AnalyzedRun& analyzed, std::span<const Sweep> sweeps) {
  Table table{.columns = {{"model"}, {"swept"}, {"sentence latency"}}};
  for (const auto& sweep : sweeps) {
    const auto* first = sweep.points.front().result;
    Cell name{.text = sweep.name, .link = model_page(analyzed.entry_of(first))};
    if (first->model.generated) name.below = {{"generated"}};
    table.add_row({std::move(name), {sweep.setting}, {describe(sweep)}});
  }
  return table;
}

Table alternatives_table(const AnalyzedRun& analyzed, std::span<const Alternative> alternatives) {
  Table table{
      .columns = {{"case"}, {"against"}, {"speed-up", Align::right}, {"95% interval", Align::right}, {"answers"}}};
  for (const auto& [result, reference, speed_up, agreement] : alternatives) {
    const auto interval = speed_up ? speed_up->interval : std::nullopt;
    const auto tone = agreement.differing > 0 ? Tone::warning : Tone::plain;
    table.add_row({{.text = analyzed.entry_of(result).name, .link = link_to(analyzed.entry_of(result))},
                   {analyzed.entry_of(reference).name},
                   speed_up ? number_cell(speed_up->median, fmt::format("{:.2f}×", speed_up->median))
                            : gap_cell("other hardware", "other hardware"),
                   {interval ? fmt::format("{:.2f} – {:.2f}", interval->low, interval->high) : "none"},
                   toned_cell({describe(agreement), tone})},
                  tone);
  }
  return table;
}

void add_sweeps(Blocks& blocks, const AnalyzedRun& analyzed) {
  const auto sweeps = find_sweeps(analyzed);
  if (sweeps.empty()) return;
  const auto model_of = [](const Sweep& sweep) { return subject(sweep.points.front().result->settings); };
  Plots plots;
  std::span rest = sweeps;
  while (!rest.empty() && plots.plots.size() < kMostPlots) {
    std::size_t count = 1;
    while (count < std::min(rest.size(), kMostSeries) && rest[count].setting == rest[0].setting &&
           model_of(rest[count]) == model_of(rest[0])) {
      ++count;
    }
    plots.plots.push_back(sweep_plot(rest.first(count)));
    rest = rest.subspan(count);
  }
  blocks.insert(blocks.end(),
                {Heading{"Sweeps"},
                 aside(fmt::format("How latency moves with one setting while all others stay. Upright lines are 95% "
                                   "intervals.{}",
                                   rest.empty() ? "" : fmt::format(" The first {} charts are drawn.", kMostPlots))),
                 std::move(plots)});
  add_listed(blocks, sweeps_table(analyzed, sweeps));
}

void add_alternatives(Blocks& blocks, const AnalyzedRun& analyzed, const std::vector<Alternative>& alternatives) {
  if (alternatives.empty()) return;
  Plots plots;
  add_agreement_plot(plots, analyzed, alternatives, &quality::Agreement::least_cosine,
                     {.title = "Vectors", .caption = "Up and to the right is better.", .y = {"least cosine with fp32"}},
                     {});
  add_agreement_plot(
      plots, analyzed, alternatives, &quality::Agreement::same_top_share,
      {.title = "Labels and texts", .caption = "Up and to the right is better.", .y = {"same top answer as fp32"}},
      {"%", 0.01});
  add_agreement_plot(
      plots, analyzed, alternatives, &quality::Agreement::rank_correlation,
      {.title = "Scores", .caption = "Up and to the right is better.", .y = {"rank correlation with fp32"}}, {});
  blocks.insert(
      blocks.end(),
      {Heading{"Speed against agreement"},
       aside("Other precisions and back ends on the same inputs. A speed-up of 2× is half the latency. The "
             "cosine of two vectors is 1 if they point the same way; the least is that of the worst input.")});
  if (!plots.plots.empty()) blocks.emplace_back(std::move(plots));
  add_listed(blocks, alternatives_table(analyzed, alternatives));
}

}  // namespace wisdom::report
