#include "trend.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "lead.hpp"
#include "measures.hpp"

namespace wisdom::report {
namespace {

void add_point(TrendLine& line, std::size_t run, const record::Case& result) {
  Entry entry{&result, summarize(result)};
  for (const auto& earlier : line.points | std::views::reverse) {
    if (earlier.entry.result->failure) continue;
    entry.comparison = compare::compare_cases(std::span(&earlier.entry.result, 1), result, {});
    entry.before = earlier.entry.summary;
    break;
  }
  line.name = case_name(result);
  line.points.push_back({run, std::move(entry)});
}

std::optional<Paragraph> course(const TrendLine& line, const Measure& measure) {
  stats::Values medians;
  for (const auto& point : line.points) {
    if (const auto value = measure.value(point.entry)) medians.push_back(value->median);
  }
  if (medians.size() < 2) return std::nullopt;
  return Paragraph{fmt::format("The {} went from {} when first measured to {} when last measured.", measure.name,
                               measure.text(medians.front()), measure.text(medians.back()))};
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

}  // namespace

Trend make_trend(std::span<const record::Run> runs) {
  Trend trend;
  for (const auto& run : runs) trend.runs.push_back(&run);
  std::ranges::stable_sort(trend.runs, {}, [](const record::Run* run) { return run->origin.started; });
  const bool whatever_the_ids = std::ranges::all_of(runs, [](const auto& run) { return run.cases.size() == 1; });
  std::map<std::string, std::size_t> places;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto& result : trend.runs[run]->cases) {
      const auto [place, fresh] = places.emplace(whatever_the_ids ? "" : result.id, trend.lines.size());
      if (fresh) trend.lines.emplace_back();
      add_point(trend.lines[place->second], run, result);
    }
  }
  if (std::ranges::all_of(trend.lines, [](const TrendLine& line) { return line.points.size() == 1; })) {
    throw Error(Fault::input, "cannot show a trend", "no two of the runs have a case with the same id",
                "Name runs of the same cases, or one run alone.");
  }
  std::ranges::stable_sort(trend.lines, std::greater(), [](const TrendLine& line) {
    const auto& comparison = line.points.back().entry.comparison;
    return comparison ? comparison->verdict : compare::Verdict::pass;
  });
  return trend;
}

std::vector<const Measure*> measures_of(const Trend& trend) {
  std::vector<const Entry*> entries;
  for (const auto& line : trend.lines) {
    for (const auto& point : line.points) entries.push_back(&point.entry);
  }
  return measures_of(entries);
}

std::vector<Paragraph> lead(const Trend& trend) {
  std::vector<Paragraph> lines{
      {fmt::format("{} of {}, from {} to {}.", counted(trend.runs.size(), "run"), counted(trend.lines.size(), "case"),
                   run_name(trend.runs.front()->origin), run_name(trend.runs.back()->origin))}};
  for (const auto* measure : {&kFirstAnswer, &kLatency}) {
    if (const auto line = course(trend.lines.front(), *measure); line && trend.lines.size() == 1)
      lines.push_back(*line);
  }
  if (const auto line = earlier_regressions(trend)) lines.push_back(*line);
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
    lines.push_back({fmt::format("The latest run, against each case's last ok result: {}.", count_verdicts(verdicts)),
                     marked_verdict(std::ranges::max(verdicts)).tone});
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
