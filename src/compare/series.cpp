#include "series.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "differences.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/threads.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/metrics/yardstick.hpp"
#include "wisdom/record/json.hpp"

namespace wisdom::compare {
namespace {

std::optional<double> median_if_any(stats::Values values) {
  return values.empty() ? std::nullopt : std::optional(stats::median(std::move(values)));
}

class Descriptions {
 public:
  std::shared_ptr<const record::Case> of(const record::Case& result) {
    record::Case bare{.id = result.id,
                      .settings = result.settings,
                      .machine = result.machine,
                      .engine = result.engine,
                      .imported = result.imported,
                      .environment = result.environment,
                      .model = result.model,
                      .body_digest = result.body_digest};
    bare.settings.repeats.reset();
    bare.model.info = {.driver = result.model.info.driver};
    if (bare.machine) bare.machine->host.clear();
    const auto key = digest(std::array{dump_json(bare)});
    const std::scoped_lock lock(mutex_);
    auto& known = known_[key];
    if (!known) known = std::make_shared<const record::Case>(std::move(bare));
    return known;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const record::Case>> known_;
};

Reading reading_of(const record::Case& result, const metrics::Metrics& figures, Descriptions& descriptions) {
  // Calls that took turns are timed otherwise, and a corrected model does other work.
  Reading reading{
      .description = descriptions.of(result),
      .conditions = digest(std::array{conditions_of(result), fmt::format("{} {}", result.pairing || result.paired_run,
                                                                         result.model.info.corrections.empty())}),
      .host = result.machine ? result.machine->host : "",
      .yardstick = median_if_any(metrics::yardstick_times(result)),
      .probe = median_if_any(metrics::probe_times(result))};
  for (const auto* metric : figures) {
    if (const auto value = metric->estimate(result); value && value->median > 0)
      reading.figures[metric] = value->median;
  }
  if (reading.yardstick) reading.steadied = stats::median(metrics::latencies_over_yardstick(result));
  // Version 0.1.0 left out a worker's other processes.
  const auto counts_others = [](const record::Process& process) { return process.descendants_bytes.has_value(); };
  reading.counts_descendants = std::ranges::any_of(result.processes, counts_others);
  reading.yardstick_version = result.yardstick_version.value_or(0);
  return reading;
}

}  // namespace

bool are_one_case(const std::vector<std::vector<std::string>>& ids) {
  std::set<std::string_view> seen;
  for (std::size_t run = 0; run < ids.size(); ++run) {
    if (ids[run].size() != 1 || (!seen.insert(ids[run].front()).second && ids[run] != ids[run - 1])) return false;
  }
  return true;
}

std::vector<CaseReadings> read_series(std::span<const std::string> names, const RunSource& source,
                                      const metrics::Metrics& figures, History& history) {
  struct Read {
    StoredRun run;
    std::vector<CaseReadings> cases;
  };
  std::vector<Read> all(names.size());
  Descriptions descriptions;
  in_parallel(names.size(), [&](std::size_t at) {
    throw_if_interrupted();
    source(at, [&](const record::Run& run) {
      all[at].run = {names[at], run.origin.started, run.origin.commit};
      for (const auto& result : run.cases) {
        auto& one = all[at].cases.emplace_back(CaseReadings{.id = result.id, .fails = failed_unexpectedly(result)});
        if (!result.failure) one.readings.push_back(reading_of(result, figures, descriptions));
      }
    });
  });
  std::ranges::stable_sort(all, {}, [](const Read& read) { return read.run.started; });
  std::vector<std::vector<std::string>> ids;
  for (const auto& read : all)
    std::ranges::transform(read.cases, std::back_inserter(ids.emplace_back()), &CaseReadings::id);
  const bool one_case = are_one_case(ids);
  std::map<std::string, CaseReadings> by_id;
  for (auto& [run, cases] : all) {
    for (auto& [id, readings, fails] : cases) {
      auto& whole = by_id[one_case ? "" : id];
      whole.id = id;
      whole.fails = fails;
      for (auto& reading : readings) whole.readings.emplace_back(std::move(reading)).run = history.runs.size();
    }
    history.runs.push_back(std::move(run));
  }
  std::vector<CaseReadings> cases;
  cases.reserve(by_id.size());
  for (auto& [id, whole] : by_id) cases.push_back(std::move(whole));
  return cases;
}

}  // namespace wisdom::compare
