#include <fmt/format.h>

#include "views/commands.hpp"
#include "views/tuning.hpp"
#include "wisdom/analysis/names.hpp"

namespace wisdom::report {
namespace {

/// With a series for each fate that has a point.
std::optional<Plot> speed_against_agreement(const record::Run& run) {
  using record::Fate;
  const auto& tuning = *run.origin.tuning;
  const auto& goal = goal_of(tuning);
  Plot plot{.title = "Speed against agreement",
            .caption = "The best lie at the top left. What lies below the dashed line was dropped for its answers.",
            .limit = tuning.min_agreement};
  stats::Values figures;
  double least = tuning.min_agreement;
  for (const auto& one : ranked_of(run)) {
    const auto& [name, fate, reason, agreement, bytes] = *one.contender;
    if (!agreement || !one.figure(goal)) continue;
    const bool by_name = fate == Fate::winner || fate == Fate::baseline || fate == Fate::reference;
    const auto group = by_name ? name : fate == Fate::other_answers ? "dropped for its answers" : "others";
    auto series = std::ranges::find(plot.series, group, &Series::name);
    if (series == plot.series.end()) series = plot.series.insert(series, {group});
    series->points.push_back(
        {.x = figures.emplace_back(*one.figure(goal)), .y = *agreement, .name = name, .apart = true});
    least = std::min(least, *agreement);
  }
  if (figures.size() < 2) return std::nullopt;
  plot.x = fitting_axis(goal.name, figures, goal.is_time() ? time_unit : size_unit);
  plot.y = linear_axis(tuning.measure.value_or("agreement") + " (%)", {std::min(least, 0.99), 1}, {"", 0.01});
  return plot;
}

}  // namespace

Page tuning_page(const record::Run& run) {
  const auto& tuning = *run.origin.tuning;
  const auto& baseline = run.cases.front();
  Page page{.title = "Tuning " + analysis::model_name(baseline),
            .subtitle = (baseline.machine ? analysis::hardware_name(*baseline.machine) + " · " : "") +
                        analysis::run_name(run.origin),
            .blocks = {KeyPoints{tuning_points(run)}},
            .footer = fmt::format("Measured by wisdom-bench {}", run.origin.version)};
  auto& blocks = page.blocks;
  if (!tuning.gains.empty()) {
    blocks.emplace_back(Heading{fmt::format("Measured again, in {}", counted(tuning.pairs, "fresh pair"))});
    blocks.emplace_back(gains_table(run));
  }
  blocks.insert(blocks.end(), {Heading{fmt::format("The search, by {}", goal_of(tuning).name)}, ranking_table(run)});
  if (auto plot = speed_against_agreement(run)) blocks.emplace_back(Plots{{std::move(*plot)}});
  if (auto reasons = tuning_reasons(tuning); !reasons.empty())
    blocks.insert(blocks.end(), {Heading{"Why each lost"}, Facts{std::move(reasons)}});
  for (const auto& note : tuning.notes) blocks.emplace_back(aside(note));
  if (!tuning.check.empty())
    blocks.emplace_back(Verbatim{"To check it again:", run_command_line({.command = tuning.check})});
  blocks.emplace_back(Verbatim{"This run's command:", run_command_line(run.origin)});
  return page;
}

}  // namespace wisdom::report
