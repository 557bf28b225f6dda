#include <fmt/format.h>

#include "process_figures.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/figures.hpp"
#include "wisdom/record/metrics.hpp"
#include "wisdom/report/exports.hpp"
#include "wisdom/report/phrases.hpp"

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
    if (result.status != record::Status::ok) context["left out: " + printable(result.id)] = outcome(result);
  }
  return context;
}

Json timed(Json row, double ns) {
  row["real_time"] = ns / kNsPerUs;
  row["cpu_time"] = ns / kNsPerUs;  // compare.py ignores a row without it.
  return row;
}

void add_figure(Json& rows, const record::Case& result, const ProcessFigure& figure, std::size_t family, Rows wanted) {
  const auto name = fmt::format("{}/{}", printable(result.id), figure.name);
  Json common{{"name", name},
              {"run_name", name},
              {"family_index", family},
              {"per_family_instance_index", 0},
              {"repetitions", figure.ns.size()},
              {"threads", result.settings.threads.value_or(1)},
              {"time_unit", "us"}};
  if (result.model.generated) common["label"] = "generated, random weights";
  if (figure.name == "sentence_latency") {
    for (const auto& [metric, estimate] : readings(result)) {
      if (metric->scale != record::Scale::time) common[metric->key] = estimate.median;
    }
  }

  stats::Values times;
  std::map<std::string, stats::Values> peaks;
  for (const auto& [process, ns] : figure.ns) {
    auto row = timed(common, ns);
    row.update({{"run_type", "iteration"}, {"repetition_index", times.size()}, {"iterations", 1}});
    for (const auto& [counter, bytes] : {std::pair{"peak_rss_bytes", result.processes[process].peak_rss_bytes},
                                         {"peak_device_bytes", result.processes[process].peak_device_bytes}}) {
      put_if_present(row, counter, bytes);
      if (bytes) peaks[counter].push_back(static_cast<double>(*bytes));
    }
    if (wanted == Rows::all) rows.push_back(std::move(row));
    times.push_back(ns);
  }
  auto median = timed(common, stats::median(times));
  median.update({{"name", name + "_median"},
                 {"run_type", "aggregate"},
                 {"aggregate_name", "median"},
                 {"aggregate_unit", "time"},
                 {"iterations", times.size()}});
  for (const auto& [counter, values] : peaks) median[counter] = stats::median(values);
  rows.push_back(std::move(median));
}

std::string document(const record::Run& run, Rows wanted) {
  auto rows = Json::array();
  for (std::size_t family = 0; const auto& result : run.cases) {
    if (result.status != record::Status::ok) continue;
    for (const auto& figure : process_figures(result)) add_figure(rows, result, figure, family++, wanted);
  }
  return dump_json({{"context", context_of(run)}, {"benchmarks", std::move(rows)}}, 2) + '\n';
}

}  // namespace

std::string to_gbench(const record::Run& run) { return document(run, Rows::all); }

std::string to_gbench_medians(const record::Run& run) { return document(run, Rows::medians); }

}  // namespace wisdom::report
