#include "wisdom/analysis/trend.hpp"

#include <algorithm>
#include <ranges>

#include "wisdom/analysis/case_names.hpp"
#include "wisdom/analysis/figures.hpp"
#include "wisdom/analysis/names.hpp"

namespace wisdom::analysis {
namespace {

void add_point(TrendLine& line, std::size_t run, const record::Case& result) {
  AnalyzedCase entry{&result, metrics::summarize(result)};
  for (const auto& earlier : line.points | std::views::reverse) {
    if (earlier.entry.result->failure) continue;
    entry.comparison = compare::compare_cases(std::span(&earlier.entry.result, 1), result, {});
    entry.before = earlier.entry.summary;
    break;
  }
  line.points.push_back({run, std::move(entry)});
}

}  // namespace

Trend make_trend(std::span<const record::Run> runs) {
  Trend trend;
  for (const auto& run : runs) trend.runs.push_back(&run);
  std::ranges::stable_sort(trend.runs, {}, [](const record::Run* run) { return run->origin.started; });
  std::vector<std::vector<std::string>> ids;
  for (const auto* run : trend.runs)
    std::ranges::transform(run->cases, std::back_inserter(ids.emplace_back()), &record::Case::id);
  const bool whatever_the_ids = compare::are_one_case(ids);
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
  const auto latest_of = [](const TrendLine& line) -> const record::Case& { return *line.points.back().entry.result; };
  const auto names = CaseNames::of(trend.lines, [&](const TrendLine& line) { return latest_of(line).id; });
  for (auto& line : trend.lines) {
    line.name = names(latest_of(line).id) + (latest_of(line).model.generated ? " (generated)" : "");
    for (auto& point : line.points) point.entry.name = line.name;
  }
  trend.history = compare::find_history(std::vector<std::string>(runs.size()),
                                        [&](std::size_t at, const auto& take) { take(*trend.runs[at]); }, {});
  std::ranges::stable_sort(trend.lines, std::greater(), [&](const TrendLine& line) {
    const auto& latest = line.points.back().entry;
    const bool slower = std::ranges::any_of(trend.history.changes, [&](const compare::LastingChange& change) {
      return change.id == latest.result->id && change.is_standing_slowdown();
    });
    return std::pair(slower, latest.comparison ? latest.comparison->verdict : compare::Verdict::pass);
  });
  return trend;
}

Metrics metrics_of(const Trend& trend) {
  std::vector<const AnalyzedCase*> entries;
  for (const auto& line : trend.lines) {
    for (const auto& point : line.points) entries.push_back(&point.entry);
  }
  return metrics_of(entries);
}

}  // namespace wisdom::analysis
