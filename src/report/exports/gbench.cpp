#include <cmath>

#include <fmt/format.h>

#include "wisdom/analysis/names.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/report/exports.hpp"

namespace wisdom::report {
namespace {

/// compare.py prints whole numbers, so in milliseconds the short stages would read as 0.
constexpr double kNsPerUs = 1e3;

enum class Rows { all, medians };

Json context_of(const record::Run& run) {
  Json context{{"date", run.origin.started},
               {"executable", "wisdom-bench " + run.origin.version},
               {"json_schema_version", 1},
               {"caches", Json::array()},  // Bencher knows the format by this key.
               {"cpu_time", "not measured: it repeats real_time"}};
  for (const auto& result : run.cases) {
    if (result.machine && !context.contains("host_name")) {
      context["host_name"] = result.machine->host;
      context["num_cpus"] = result.machine->cpus;
    }
    // The format's own error rows have a time of 0, which its readers take for a speed-up.
    if (result.status != record::Status::ok) context["left out: " + printable(result.id)] = analysis::outcome(result);
  }
  return context;
}

Json timed(Json row, double ns) {
  row["real_time"] = ns / kNsPerUs;
  row["cpu_time"] = ns / kNsPerUs;  // compare.py ignores a row without it.
  return row;
}

Json aggregate(Json row, std::string_view statistic, std::size_t values) {
  row.update(
      {{"run_type", "aggregate"}, {"aggregate_name", statistic}, {"aggregate_unit", "time"}, {"iterations", values}});
  return row;
}

/// What all rows of one figure share. The latency's also count the figures of the task that are no times.
Json row_of(const record::Case& result, const metrics::Metric& metric, std::size_t family) {
  const auto name = fmt::format("{}/{}", printable(result.id), metric.export_name);
  Json row{{"name", name},
           {"run_name", name},
           {"family_index", family},
           {"per_family_instance_index", 0},
           {"repetitions", metric.is_median() ? metric.values(result).size() : 1},
           {"threads", result.settings.threads.value_or(1)},
           {"time_unit", "us"}};
  if (result.model.generated) row["label"] = "generated, random weights";
  if (&metric != &metrics::kLatency) return row;
  for (const auto* counter : metrics::exported_metrics()) {
    const auto estimate = counter->is_of_task() && !counter->is_time() ? counter->estimate(result) : std::nullopt;
    if (estimate) row[counter->export_name] = estimate->median;
  }
  return row;
}

void add_processes(Json& rows, const record::Case& result, const metrics::Metric& metric, const Json& common,
                   Rows wanted) {
  stats::Values times;
  std::map<std::string_view, stats::Values> peaks;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const auto ns = metric.of_process(result, process);
    if (!ns) continue;
    auto row = timed(common, *ns);
    row.update({{"run_type", "iteration"}, {"repetition_index", times.size()}, {"iterations", 1}});
    for (const auto* counter : metrics::in_groups({metrics::Group::memory})) {
      if (const auto bytes = counter->of_process(result, process))
        row[counter->summary_key] = std::llround(peaks[counter->summary_key].emplace_back(*bytes));
    }
    if (wanted == Rows::all) rows.push_back(std::move(row));
    times.push_back(*ns);
  }
  auto median = aggregate(timed(common, stats::median(times)), "median", times.size());
  median["name"] = common["name"].get<std::string>() + "_median";
  for (const auto& [counter, values] : peaks) median[counter] = stats::median(values);
  rows.push_back(std::move(median));
}

std::string gbench_json(const record::Run& run, Rows wanted) {
  auto rows = Json::array();
  for (std::size_t family = 0; const auto& result : run.cases) {
    if (result.status != record::Status::ok) continue;
    for (const auto* metric : metrics::exported_metrics()) {
      const auto estimate = metric->is_time() ? metric->estimate(result) : std::nullopt;
      if (!estimate) continue;
      const auto common = row_of(result, *metric, family++);
      if (metric->is_median()) {
        add_processes(rows, result, *metric, common, wanted);
      } else {
        rows.push_back(aggregate(timed(common, estimate->median), metric->key, metrics::timed_calls(result)));
      }
    }
  }
  return dump_json({{"context", context_of(run)}, {"benchmarks", std::move(rows)}}, 2) + '\n';
}

}  // namespace

std::string to_gbench(const record::Run& run) { return gbench_json(run, Rows::all); }

std::string to_gbench_medians(const record::Run& run) { return gbench_json(run, Rows::medians); }

}  // namespace wisdom::report
