#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/capacity.hpp"
#include "views/commands.hpp"
#include "views/phrases.hpp"
#include "views/provenance.hpp"
#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/backends/backend.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using metrics::Finding;
using metrics::TrialSummary;

/// A trial that lost a worker or was cut short is no point of its split's curve.
Series curve(std::string name, const AnalyzedCapacityCase& one, std::optional<double> TrialSummary::* figure) {
  Series series{std::move(name)};
  for (const auto& trial : one.summary.trials) {
    if (!(trial.*figure) || trial.finding == Finding::worker_lost || trial.finding == Finding::cut_short) continue;
    series.points.push_back({.x = trial.rate,
                             .y = *(trial.*figure),
                             .name = fmt::format("{} at {}: {}", format_ns(*(trial.*figure)),
                                                 metrics::format_rate(trial.rate), finding_text(trial)),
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

Plots latency_plots(const AnalyzedCapacity& analyzed) {
  const auto percentile = metrics::percentile_name(analyzed.objective);
  Plots plots;
  for (std::span rest = analyzed.cases; !rest.empty(); rest = rest.subspan(std::min(rest.size(), kMostSeries))) {
    Plot tail{.title = percentile + (analyzed.objective.figure == record::Figure::latency ? " latency" : ""),
              .caption = "The dashed line is the objective. No line leads to an overloaded rate.",
              .limit = static_cast<double>(analyzed.objective.limit.count())};
    Plot middle{.title = "Median latency"};
    for (const auto& one : rest.first(std::min(rest.size(), kMostSeries))) {
      tail.series.push_back(curve(one.name, one, &TrialSummary::at_objective));
      middle.series.push_back(curve(one.name, one, &TrialSummary::median));
    }
    add_plot(plots, std::move(tail), percentile);
    add_plot(plots, std::move(middle), "median");
  }
  return plots;
}

Plots queueing_plots(const AnalyzedCapacity& analyzed) {
  Plots plots;
  for (const auto& one : analyzed.cases) {
    if (backends::is_served(one.capacity_case->result.settings)) continue;
    add_plot(
        plots,
        {.title = one.name,
         .series = {curve("queueing", one, &TrialSummary::queueing), curve("service", one, &TrialSummary::service)}},
        "mean");
  }
  return plots;
}

Facts split_facts(const record::CapacityCase& capacity_case) {
  Facts facts{{{"--seed", std::to_string(capacity_case.capacity.seed)}}};
  for (auto& [name, value] : provenance(capacity_case.result)) {
    const bool of_one_split = name == "--threads" || name == "--processes" || name == "--repeats";
    if (!of_one_split && value != "false") facts.facts.emplace_back(std::move(name), std::move(value));
  }
  return facts;
}

}  // namespace

Page page_of(const AnalyzedCapacity& analyzed) {
  const auto& origin = analyzed.run->origin;
  auto parts = headline_parts(analyzed);
  parts.push_back(run_name(origin));
  Page page{.title = "Capacity of " + parts.front(),
            .subtitle = fmt::format("{}", fmt::join(std::span(parts).subspan(1), " · ")),
            .blocks = {KeyPoints{conclusions(analyzed)}, brief_splits(analyzed)},
            .footer = fmt::format("Measured by wisdom-bench {}", origin.version)};
  auto& blocks = page.blocks;
  if (auto plots = latency_plots(analyzed); !plots.plots.empty())
    blocks.insert(blocks.end(), {Heading{"Latency against rate"}, std::move(plots)});
  if (auto plots = queueing_plots(analyzed); !plots.plots.empty()) {
    blocks.insert(blocks.end(),
                  {Heading{"Queueing against service"},
                   aside("More workers shorten queueing. Only a faster call shortens service."), std::move(plots)});
  }
  for (const auto& one : analyzed.cases) {
    const auto& failure = one.capacity_case->result.failure;
    if (failure || !one.summary.trials.empty()) blocks.emplace_back(Heading{one.name});
    if (!one.summary.trials.empty()) blocks.emplace_back(brief_trials(one));
    if (!failure) continue;
    blocks.emplace_back(
        Paragraph{fmt::format("{}: {}", outcome(one.capacity_case->result), failure->message), Tone::bad});
    if (failure->log) blocks.emplace_back(Verbatim{log_heading(one.capacity_case->result), *failure->log});
  }
  blocks.insert(blocks.end(), {Heading{"Terms"}, Facts{capacity_terms(analyzed.run->cases.front().result)},
                               Heading{"Settings and machine"}, split_facts(analyzed.run->cases.front())});
  if (!origin.command.empty()) blocks.emplace_back(Verbatim{"To measure this again:", run_command_line(origin)});
  return page;
}

}  // namespace wisdom::report
