#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "capacity/sizing.hpp"
#include "commands.hpp"
#include "survey.hpp"
#include "wisdom/report/phrases.hpp"
#include "wisdom/report/provenance.hpp"

namespace wisdom::report {
namespace {

using record::Finding;
using record::TrialSummary;

/// A trial that lost a worker or was cut short is no point of its split's curve.
Series curve(std::string name, const SizedSplit& sized, std::optional<double> TrialSummary::* figure) {
  Series series{std::move(name)};
  for (const auto& trial : sized.summary.trials) {
    if (!(trial.*figure) || trial.finding == Finding::worker_lost || trial.finding == Finding::cut_short) continue;
    series.points.push_back({.x = trial.rate,
                             .y = *(trial.*figure),
                             .name = fmt::format("{} at {}: {}", format_ns(*(trial.*figure)),
                                                 record::format_rate(trial.rate), finding_text(trial)),
                             .apart = trial.finding == Finding::overloaded});
  }
  return series;
}

/// Fits the axes, and leaves out a plot without points.
void add_plot(Plots& plots, Plot plot, std::string_view figure) {
  auto times = heights(plot.series);
  if (times.empty()) return;
  if (plot.limit) times.push_back(*plot.limit);
  double highest = 0;
  for (const auto& series : plot.series) {
    if (!series.points.empty()) highest = std::max(highest, series.points.back().x);
  }
  plot.x = linear_axis("requests a second", {0, highest}, {});
  plot.y = fitting_axis(figure, times, time_unit);
  plots.plots.push_back(std::move(plot));
}

Plots latency_plots(const Sizing& sizing) {
  const auto percentile = percentile_name(sizing.objective);
  Plots plots;
  for (std::span rest = sizing.splits; !rest.empty(); rest = rest.subspan(std::min(rest.size(), kMostSeries))) {
    Plot tail{.title = percentile + " latency",
              .caption = "The dashed line is the objective. No line leads to an overloaded rate.",
              .limit = static_cast<double>(sizing.objective.limit.count())};
    Plot middle{.title = "Median latency"};
    for (const auto& sized : rest.first(std::min(rest.size(), kMostSeries))) {
      tail.series.push_back(curve(sized.name, sized, &TrialSummary::at_objective));
      middle.series.push_back(curve(sized.name, sized, &TrialSummary::median));
    }
    add_plot(plots, std::move(tail), percentile);
    add_plot(plots, std::move(middle), "median");
  }
  return plots;
}

Plots queueing_plots(const Sizing& sizing) {
  Plots plots;
  for (const auto& sized : sizing.splits) {
    add_plot(plots,
             {.title = sized.name,
              .series = {curve("queueing", sized, &TrialSummary::queueing),
                         curve("service", sized, &TrialSummary::service)}},
             "mean");
  }
  return plots;
}

Facts facts_of(const record::Split& split) {
  Facts facts{{{"--seed", std::to_string(split.capacity.seed)}}};
  for (auto& [name, value] : provenance(split.result)) {
    const bool of_one_split = name == "--threads" || name == "--processes" || name == "--repeats";
    if (!of_one_split && value != "false") facts.facts.emplace_back(std::move(name), std::move(value));
  }
  return facts;
}

}  // namespace

Page page_of(const Sizing& sizing) {
  const auto& origin = sizing.run->origin;
  auto parts = headline_parts(sizing);
  parts.push_back(run_name(origin));
  Page page{.title = "Capacity of " + parts.front(),
            .subtitle = fmt::format("{}", fmt::join(std::span(parts).subspan(1), " · ")),
            .blocks = {Lead{conclusions(sizing)}, split_grid(sizing)},
            .footer = fmt::format("Measured by wisdom-bench {}", origin.version)};
  auto& blocks = page.blocks;
  if (auto plots = latency_plots(sizing); !plots.plots.empty())
    blocks.insert(blocks.end(), {Heading{"Latency against rate"}, std::move(plots)});
  if (auto plots = queueing_plots(sizing); !plots.plots.empty()) {
    blocks.insert(blocks.end(),
                  {Heading{"Queueing against service"},
                   aside("More workers shorten queueing. Only a faster call shortens service."), std::move(plots)});
  }
  for (const auto& sized : sizing.splits) {
    const auto& failure = sized.split->result.failure;
    if (failure || !sized.summary.trials.empty()) blocks.emplace_back(Heading{sized.name});
    if (!sized.summary.trials.empty()) blocks.emplace_back(trial_grid(sized));
    if (!failure) continue;
    blocks.emplace_back(Paragraph{fmt::format("{}: {}", outcome(sized.split->result), failure->message), Tone::bad});
    if (failure->log) blocks.emplace_back(Verbatim{"The end of the worker's log:", *failure->log});
  }
  blocks.insert(blocks.end(), {Heading{"Terms"}, Facts{capacity_terms()}, Heading{"Settings and machine"},
                               facts_of(sizing.run->splits.front())});
  if (!origin.command.empty()) blocks.emplace_back(Verbatim{"To measure this again:", run_command_line(origin)});
  return page;
}

}  // namespace wisdom::report
