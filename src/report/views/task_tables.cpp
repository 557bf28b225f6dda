#include "views/task_tables.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "views/phrases.hpp"
#include "wisdom/analysis/figures.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

std::string title_for(const auto& rows, const auto& metric_of) {
  const auto scores = std::ranges::count_if(rows, &Metric::is_score, metric_of);
  const auto is_audio = [](const Metric* metric) { return metric->group == Group::audio; };
  const std::string other = std::ranges::any_of(rows, is_audio, metric_of) ? "Audio" : "Generation";
  return scores == 0 ? other : scores == std::ssize(rows) ? "Scores" : other + " and scores";
}

Metrics task_metrics(const metrics::Summary& summary) {
  auto own = metrics::shown_in({Group::generation, Group::audio, Group::score});
  std::erase_if(own, [&](const Metric* metric) { return !summary.of(*metric); });
  return own;
}

}  // namespace

Table task_table(const AnalyzedCase& entry) {
  const auto& summary = entry.summary;
  auto shown = task_metrics(summary);
  if (shown.empty() || !summary.of(kLatency)) return {};
  Table table{.columns = {{title_for(shown, std::identity())}, {"", Align::right}, {"95% interval", Align::right}}};
  shown.insert(shown.begin(), &kLatency);
  for (const auto* metric : shown) {
    const auto estimate = *summary.of(*metric);
    auto interval = estimate_cell(estimate).number()->interval_text();
    if (estimate.interval && !metric->is_time())
      interval = fmt::format("{} – {}", metric->text(estimate.interval->low), metric->text(estimate.interval->high));
    table.add_row(
        {{fmt::format("{}{}", name_for(*metric, {entry.result, 1}), metric == &metrics::kOutputTokens ? ", mean" : "")},
         number_cell(estimate.median, metric->text(estimate.median)),
         {std::move(interval)}});
  }
  table.drop_empty_columns();
  return table;
}

Table task_table(const std::vector<NamedSummary>& cases, std::string_view noun) {
  const auto shown = metrics::shown_in({Group::generation, Group::audio, Group::score});
  Table table{.columns = {{""}, {std::string(noun), Align::right}}};
  for (const auto* metric : shown) table.columns.push_back({std::string(metric->brief()), Align::right});
  Metrics all;
  for (const auto& [name, summary] : cases) {
    const auto own = task_metrics(*summary);
    if (own.empty()) continue;
    all.insert(all.end(), own.begin(), own.end());
    std::vector<Cell> cells{{name}, time_cell(summary->of(kLatency)->median)};
    for (const auto* metric : shown) {
      const auto estimate = summary->of(*metric);
      cells.push_back(estimate ? number_cell(estimate->median, metric->text(estimate->median)) : Cell());
    }
    table.add_row(std::move(cells));
  }
  table.columns.front().name = title_for(all, std::identity());
  return table;
}

Table delta_table(const compare::CaseComparison& comparison) {
  Table table{.columns = {{title_for(comparison.deltas, &compare::Delta::metric)},
                          {"base", Align::right},
                          {"new", Align::right},
                          {"difference", Align::right}}};
  for (const auto& delta : comparison.deltas) {
    const auto& [metric, before, after] = delta;
    const auto difference = delta.change();
    table.add_row({{.text = std::string(metric->name), .below = {aside(metric->meaning)}},
                   number_cell(before, metric->text(before)),
                   number_cell(after, metric->text(after)),
                   difference.empty() ? Cell() : number_cell(after - before, difference)});
  }
  return table;
}

std::string changed_scores(const compare::CaseComparison& comparison) {
  std::string text;
  for (const auto& [metric, before, after] : comparison.deltas) {
    if (!metric->is_score() || before == after) continue;
    text +=
        fmt::format("{} {} {} → {}", text.empty() ? ";" : ",", metric->name, metric->text(before), metric->text(after));
  }
  return text;
}

}  // namespace wisdom::report
