#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/metrics/quantity.hpp"
#include "wisdom/record/run.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::metrics {

/// Metrics that are shown together. The gate, the exports and the reports ask for groups, so they need no word about a
/// new row.
enum class Group {
  latency,
  generation,
  audio,
  score,  ///< Of the answers against the references. The case holds each under its key.
  throughput,
  load,
  memory,
  stage,
  calls,  ///< What the timed calls show beyond their usual latency.
};

enum class Direction { less_is_better, more_is_better, neither };

/// A row of the table in src/metrics/table.cpp.
struct Metric {
  std::string_view key;  ///< In flags and verdicts.
  Group group = Group::latency;
  Quantity quantity = Quantity::time;
  Direction direction = Direction::less_is_better;

  std::string_view name;         ///< In reports. Without one, they leave it out.
  std::string_view short_name;   ///< Where room is scarce, if `name` is too long.
  std::string_view sheet_name;   ///< In a sheet's headers, if scripts know it there by another.
  std::string_view export_name;  ///< Without one, the exports leave it out.
  std::string_view summary_key;  ///< Its path under `summary` in run.json, if it has one.
  std::string_view meaning;

  /// A smaller change is never a regression. `--threshold` and `--budget` take the metrics that have one.
  std::optional<double> floor;
  std::optional<double> default_threshold;  ///< Without one, it is gated only on request.
  /// The key of the gated figure to which it belongs, if it is guarded against a large rise without a request.
  std::string_view guarded_with;
  /// For a rate, the key of the time that is gated in its place, so that for every gated figure more is worse.
  std::string_view inverse;
  std::size_t fewest_calls = 0;  ///< That a case, or a process, must have timed to have it.

  /// The sample for every interval and test. Empty if the process lacks the figure.
  std::optional<double> (*of_process)(const record::Case& result, std::size_t process) = nullptr;
  /// For a figure that is not the median of its processes' values.
  std::optional<double> (*of_case)(const record::Case& result) = nullptr;

  /// One for each process that has it.
  [[nodiscard]] stats::Values values(const record::Case& result) const;
  /// Of values of this figure, which may lie far below 1 unless it is a time or a size.
  [[nodiscard]] stats::Values logs(stats::Values values) const {
    return stats::logs(std::move(values), is_time() || quantity == Quantity::size ? 1 : 1e-12);
  }
  /// The case's figure, the same for every report, export and budget. Only a median of processes has an interval.
  [[nodiscard]] std::optional<stats::Estimate> estimate(const record::Case& result) const;

  [[nodiscard]] bool is_median() const { return of_process != nullptr && of_case == nullptr; }
  [[nodiscard]] bool is_score() const { return group == Group::score; }
  [[nodiscard]] bool is_time() const { return quantity == Quantity::time; }
  /// Whether it depends on the task that a case has it, and not on its worker.
  [[nodiscard]] bool is_of_task() const { return group == Group::generation || group == Group::audio || is_score(); }

  [[nodiscard]] const Units& units() const { return units_of(quantity); }
  [[nodiscard]] std::string text(double value) const { return format(quantity, value); }
  [[nodiscard]] std::string_view brief() const { return short_name.empty() ? name : short_name; }
  [[nodiscard]] std::string_view term() const { return sheet_name.empty() ? name : sheet_name; }
  /// "load (ms)"
  [[nodiscard]] std::string header() const;
};

using Metrics = std::vector<const Metric*>;

[[nodiscard]] std::span<const Metric> table();

/// The rows that some page or sentence is about.
extern const Metric &kLatency, &kThroughput, &kLoad, &kFirstAnswer, &kMemory, &kGpuMemory, &kOutputTokens, &kP50,
    &kFirstCall;

[[nodiscard]] const Metric& stage_metric(protocol::Stage stage);

/// Null if there is none.
[[nodiscard]] const Metric* find_metric(std::string_view key);

/// The fewest timed calls for all the metrics that these budgets or thresholds name, as "p99=20ms" does.
[[nodiscard]] std::size_t calls_needed(std::span<const std::string> rules);

/// Group by group, each in the table's order.
[[nodiscard]] Metrics in_groups(std::initializer_list<Group> groups);

/// The same, less those that reports leave out.
[[nodiscard]] Metrics shown_in(std::initializer_list<Group> groups);

/// Those that have a floor, in the order of a verdict: first the ones that are always gated.
[[nodiscard]] const Metrics& gated_metrics();

/// In the order of an export's rows.
[[nodiscard]] const Metrics& exported_metrics();

}  // namespace wisdom::metrics
