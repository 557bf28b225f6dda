#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "views/key_points.hpp"
#include "views/phrases.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/report/views/history_view.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

std::optional<Paragraph> first_to_last(const TrendLine& line, const Metric& metric) {
  stats::Values medians;
  for (const auto& point : line.points) {
    if (point.entry.comparison && point.entry.comparison->verdict == compare::Verdict::not_comparable)
      return std::nullopt;
    if (const auto value = point.entry.figure(metric)) medians.push_back(value->median);
  }
  if (medians.size() < 2) return std::nullopt;
  return Paragraph{fmt::format("The {} went from {} when first measured to {} when last measured.", metric.name,
                               metric.text(medians.front()), metric.text(medians.back()))};
}

/// A step that has stayed passes against the run before, so the latest verdict alone would hide it.
std::optional<Paragraph> earlier_regressions(const Trend& trend) {
  std::set<std::size_t> runs;
  for (const auto& line : trend.lines) {
    for (const auto& [run, entry] : line.points) {
      const bool worse = entry.comparison && entry.comparison->verdict == compare::Verdict::regression;
      if (worse && run + 1 < trend.runs.size()) runs.insert(run);
    }
  }
  if (runs.empty()) return std::nullopt;
  return Paragraph{fmt::format("{} had a regression, most recently that of {}.", counted(runs.size(), "earlier run"),
                               run_name(trend.runs[*runs.rbegin()]->origin)),
                   Tone::warning};
}

bool has_memory_of_two_kinds(const TrendLine& line) {
  return std::ranges::any_of(line.points, [&](const TrendPoint& point) {
    return metrics::memory_taken_differently(*line.points.front().entry.result, *point.entry.result);
  });
}

}  // namespace

std::vector<Paragraph> key_points(const Trend& trend) {
  auto lines = standing_slowdowns(trend.history);
  lines.push_back(
      {fmt::format("{} of {}, from {} to {}.", counted(trend.runs.size(), "run"), counted(trend.lines.size(), "case"),
                   run_name(trend.runs.front()->origin), run_name(trend.runs.back()->origin))});
  for (const auto* metric : {&kFirstAnswer, &kLatency}) {
    if (const auto line = first_to_last(trend.lines.front(), *metric);
        line && trend.lines.size() == 1 && !trend.history.is_slower())
      lines.push_back(*line);
  }
  if (const auto line = earlier_regressions(trend); line && !trend.history.is_slower()) lines.push_back(*line);
  if (std::ranges::any_of(trend.lines, has_memory_of_two_kinds))
    lines.push_back(
        {"Peak memory includes a worker's other processes only since version 0.2.0, so a step there is no change.",
         Tone::warning});
  std::vector<compare::Verdict> verdicts;
  std::size_t failed = 0;
  std::size_t missing = 0;
  for (const auto& line : trend.lines) {
    const auto& [run, entry] = line.points.back();
    if (run + 1 < trend.runs.size()) {
      ++missing;
      continue;
    }
    if (entry.comparison) verdicts.push_back(entry.comparison->verdict);
    failed += entry.result->failure ? 1 : 0;
  }
  if (!verdicts.empty()) {
    lines.push_back(
        {fmt::format(
             "The latest run, against each case's last ok result: {}.{}", count_verdicts(verdicts),
             trend.history.is_slower() ? " A pass means no further slowdown, not that the earlier one is gone." : ""),
         trend.history.is_slower() ? Tone::plain : marked_verdict(std::ranges::max(verdicts)).tone});
  }
  if (failed > 0)
    lines.push_back({fmt::format("In the latest run, {} did not end ok.", counted(failed, "case")), Tone::bad});
  if (missing > 0)
    lines.push_back({fmt::format("The latest run lacks {}.", counted(missing, "earlier case")), Tone::warning});
  lines.push_back(
      {"Runs at different times also differ by the state of the machine. Confirm a step with wisdom-bench ab."});
  return lines;
}

}  // namespace wisdom::report
