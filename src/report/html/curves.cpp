#include <algorithm>

#include <fmt/format.h>

#include "html/pages.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/alternatives.hpp"
#include "wisdom/report/phrases.hpp"
#include "wisdom/report/sweeps.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kMostPlots = 12;
constexpr std::size_t kMostRows = 400;

std::string caption_for(std::size_t rows) {
  return rows > kMostRows ? fmt::format("The first {} of {}. Each model's page has its own.", kMostRows, rows) : "";
}

/// Of sweeps of one model and setting.
Plot sweep_plot(std::span<const Sweep> sweeps) {
  const auto& first = *sweeps.front().points.front().result;
  const auto& setting = sweeps.front().setting;
  Plot plot{.title = fmt::format("{}, by {}", model_name(first), setting)};
  stats::Values values;
  for (const auto& sweep : sweeps) {
    auto& series =
        plot.series.emplace_back(Series{std::string(trim(sweep.name.substr(subject(first.settings).size())))});
    if (series.name.empty() && sweeps.size() > 1) series.name = "default settings";
    for (const auto& [value, latency, result] : sweep.points) {
      series.points.push_back({values.emplace_back(value), latency.median, latency.interval,
                               fmt::format("{} at {}", format_ns(latency.median), value)});
      if (result->candidates && result->candidates->generated > 0) plot.caption = "Some candidates are generated.";
    }
  }
  plot.x = fitting_axis(setting == "length"  ? "length (tokens)"
                        : setting == "batch" ? "batch (inputs)"
                        : setting == "idle"  ? "idle (ms)"
                                             : setting,
                        values, no_unit);
  plot.y = fitting_axis(kLatency.name, heights(plot.series), time_unit);
  return plot;
}

/// Each precision is a series. `share_of` gives one of the two measures of agreement.
void add_agreement_plot(Plots& plots, const std::vector<Alternative>& alternatives,
                        std::optional<double> quality::Agreement::* share_of, Plot plot, Unit unit) {
  std::map<std::string, Series> by_precision;
  double fastest = 1;
  for (const auto& [result, reference, speed_up, agreement] : alternatives) {
    const auto& precision = result->settings.precision;
    if (!speed_up || !(agreement.*share_of) || precision == reference->settings.precision) continue;
    by_precision[precision].points.push_back({*speed_up, *(agreement.*share_of), {}, case_name(*result), true});
    fastest = std::max(fastest, *speed_up);
  }
  if (by_precision.empty()) return;
  for (auto& [precision, series] : by_precision) plot.series.push_back({precision, std::move(series.points)});
  plot.x = linear_axis("speed-up over fp32", {0, fastest}, {"times", 1});
  const double least = std::min(std::ranges::min(heights(plot.series)), unit.name.empty() ? 0.999 : 0.9);
  plot.y = linear_axis(plot.y.title, {least, 1}, unit);
  plots.plots.push_back(std::move(plot));
}

}  // namespace

void add_sweeps(Blocks& blocks, const Survey& survey) {
  const auto sweeps = find_sweeps(*survey.run);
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
  Grid grid{.caption = caption_for(sweeps.size()), .head = {{{"model"}, {"swept"}, {"sentence latency"}}}};
  for (const auto& sweep : std::span(sweeps).first(std::min(sweeps.size(), kMostRows))) {
    const auto* first = sweep.points.front().result;
    grid.add(
        {{.text = sweep.name + (first->model.generated ? " (generated)" : ""), .link = survey.entry_of(first).page},
         {sweep.setting},
         {describe(sweep)}});
  }
  blocks.insert(blocks.end(),
                {Heading{"Sweeps"},
                 aside(fmt::format("How latency moves with one setting while all others stay. Upright lines are 95% "
                                   "intervals.{}",
                                   rest.empty() ? "" : fmt::format(" The first {} charts are drawn.", kMostPlots))),
                 std::move(plots), std::move(grid)});
}

void add_alternatives(Blocks& blocks, const Survey& survey) {
  const auto alternatives = find_alternatives(*survey.run);
  if (alternatives.empty()) return;
  Plots plots;
  add_agreement_plot(plots, alternatives, &quality::Agreement::least_cosine,
                     {.title = "Vectors", .caption = "Up and to the right is better.", .y = {"least cosine with fp32"}},
                     {});
  add_agreement_plot(
      plots, alternatives, &quality::Agreement::same_top_share,
      {.title = "Labels and texts", .caption = "Up and to the right is better.", .y = {"same top answer as fp32"}},
      {"%", 0.01});
  Grid grid{.caption = caption_for(alternatives.size()),
            .head = {{{"case"}, {"against"}, number_head("speed-up"), {"answers"}}}};
  for (const auto& [result, reference, speed_up, agreement] :
       std::span(alternatives).first(std::min(alternatives.size(), kMostRows))) {
    grid.add({{.text = case_name(*result), .link = link_to(survey.entry_of(result))},
              {fmt::format("{} {}", backend_name(*reference), reference->settings.precision)},
              speed_up ? number_cell(fmt::format("{:.2f}×", *speed_up), *speed_up)
                       : Cell{.below = {aside("other hardware")}},
              {.text = describe(agreement), .tone = agreement.differing > 0 ? Tone::warning : Tone::plain}});
  }
  blocks.insert(
      blocks.end(),
      {Heading{"Speed against agreement"},
       aside("Other precisions and back ends on the same inputs. A speed-up of 2× is half the latency. The "
             "cosine of two vectors is 1 if they point the same way; the least is that of the worst input.")});
  if (!plots.plots.empty()) blocks.emplace_back(std::move(plots));
  blocks.emplace_back(std::move(grid));
}

}  // namespace wisdom::report
