#include "reading_tables.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

std::string title_for(const auto& rows) {
  const auto scores = std::ranges::count_if(rows, [](const auto& row) { return row.metric->is_score(); });
  return scores == 0 ? "Generation" : scores == std::ssize(rows) ? "Scores" : "Generation and scores";
}

}  // namespace

Table reading_table(const record::Summary& summary) {
  if (summary.readings.empty() || !summary.sentence_latency) return {};
  Table table{.columns = {{title_for(summary.readings)}, {"", Align::right}, {"95% interval", Align::right}}};
  const auto& latency = *summary.sentence_latency;
  table.rows.push_back(
      {{"sentence latency", format_ns(latency.median), interval_text(latency, time_unit(latency.median))}});
  for (const auto& [metric, estimate] : summary.readings) {
    auto interval = interval_text(estimate, time_unit(estimate.median));
    if (estimate.interval && metric->scale != record::Scale::time)
      interval = fmt::format("{} – {}", metric->text(estimate.interval->low), metric->text(estimate.interval->high));
    const std::string name(metric->name);
    table.rows.push_back({{metric->scale == record::Scale::length ? name + ", mean" : name,
                           metric->text(estimate.median), std::move(interval)}});
  }
  table.drop_empty_columns();
  return table;
}

Table reading_table(const std::vector<NamedSummary>& cases) {
  Table table{.columns = {{"", Align::left, 70}, {"sentence", Align::right}}};
  for (const auto& metric : record::metrics()) {
    const bool time = metric.scale == record::Scale::time;
    table.columns.push_back({time                                  ? spaced(metric.key)
                             : metric.scale == record::Scale::rate ? "tokens/s"
                                                                   : std::string(metric.name),
                             Align::right});
  }
  std::vector<record::Reading> all;
  for (const auto& [name, summary] : cases) {
    if (summary.readings.empty()) continue;
    all.insert(all.end(), summary.readings.begin(), summary.readings.end());
    auto& cells = table.rows.emplace_back().cells = {name, format_ns(summary.sentence_latency->median)};
    for (const auto& metric : record::metrics()) {
      const auto estimate = find_reading(summary.readings, metric);
      cells.push_back(estimate ? metric.text(estimate->median) : "");
    }
  }
  table.columns.front().title = title_for(all);
  return table;
}

Table contrast_table(const compare::CaseComparison& comparison) {
  Table table{.columns = {{title_for(comparison.contrasts)},
                          {"base", Align::right},
                          {"new", Align::right},
                          {"difference", Align::right}}};
  for (const auto& contrast : comparison.contrasts) {
    const auto& [metric, before, after] = contrast;
    table.rows.push_back({{std::string(metric->name), metric->text(before), metric->text(after), contrast.change()}});
  }
  return table;
}

std::string changed_scores(const compare::CaseComparison& comparison) {
  std::string text;
  for (const auto& [metric, before, after] : comparison.contrasts) {
    if (!metric->is_score() || before == after) continue;
    text +=
        fmt::format("{} {} {} → {}", text.empty() ? ";" : ",", metric->name, metric->text(before), metric->text(after));
  }
  return text;
}

}  // namespace wisdom::report
