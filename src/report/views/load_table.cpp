#include <map>

#include <fmt/format.h>

#include "views/phrases.hpp"
#include "views/tables.hpp"

namespace wisdom::report {

using namespace analysis;

Table load_table(const AnalyzedRun& analyzed) {
  using Estimate = std::optional<stats::Estimate>;
  using metrics::Summary;
  auto table = tidy_table("Load", entries_of(analyzed));
  const auto add = [&](std::string name, Unit unit, const std::string& lack,
                       const std::function<Estimate(const Summary&)>& estimate_of) {
    table.add_column({.name = std::move(name), .unit = unit}, analyzed.entries, [&](const AnalyzedCase& entry) {
      if (entry.result->failure) return gap_cell("");
      const auto estimate = estimate_of(entry.summary);
      return estimate ? estimate_cell(*estimate, unit.name == kInMegabytes.name ? size_unit : time_unit)
                      : gap_cell(lack);
    });
  };
  for (const auto stage : protocol::kStages) {
    const auto name = spaced(name_of(stage));
    add(name, kInMilliseconds, fmt::format("no {} stage", name),
        [&](const Summary& summary) { return summary.stages.contains(stage) ? summary.stages.at(stage) : Estimate(); });
  }
  for (const auto* total : {&kLoad, &kFirstAnswer})
    add(std::string(total->name), kInMilliseconds, "its worker timed no load",
        [&](const Summary& summary) { return summary.of(*total); });
  for (const auto name : protocol::kStageNames) table.add_bounds(spaced(name));
  for (const auto stage : protocol::kStages) {
    std::map<std::string, stats::Estimate> all;
    for (const auto& entry : analyzed.entries) all.merge(steps_of(entry.summary, stage));
    for (const auto& step : all) {
      add(fmt::format("{}: {}", name_of(stage), step.first), kInMilliseconds, "no step " + step.first,
          [&](const Summary& summary) {
            const auto own = steps_of(summary, stage);
            return own.contains(step.first) ? own.at(step.first) : Estimate();
          });
    }
  }
  add(std::string(kGpuMemory.name), kInMegabytes, "no GPU memory reported",
      [](const Summary& summary) { return summary.of(kGpuMemory); });
  table.add_column({"short name"}, analyzed.entries, [](const AnalyzedCase& entry) { return Cell{entry.name}; });
  table.explain_gaps();
  return table;
}

}  // namespace wisdom::report
