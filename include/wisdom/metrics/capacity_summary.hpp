#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/record/capacity.hpp"
#include "wisdom/stats/estimate.hpp"

/// All that is ever concluded from a capacity test, by its search and its reports alike. Times are in nanoseconds.
namespace wisdom::metrics {

enum class Finding { held, missed, overloaded, too_short, worker_lost, cut_short };

inline constexpr auto kFindingNames =
    std::to_array<std::string_view>({"held", "missed", "overloaded", "too_short", "worker_lost", "cut_short"});

[[nodiscard]] constexpr std::string_view name_of(Finding finding) {
  return kFindingNames[static_cast<std::size_t>(finding)];
}

struct TrialSummary {
  double rate = 0;
  Finding finding = Finding::cut_short;
  bool unsure = false;  ///< It held or missed, but chance may have decided which.
  std::size_t requests = 0;
  std::size_t unanswered = 0;
  std::optional<double> missed_share;  ///< Answered after the limit, or never.
  std::optional<stats::Interval> missed_interval;
  /// Of latency from the due time. Absent where the requests are too few, or it falls on one without an answer.
  std::optional<double> median, at_objective, p90, p95, p99;
  /// Means over the answered requests. Queueing includes lateness, and service includes the round trip.
  std::optional<double> queueing, service, lateness, round_trip;
  std::optional<double> batch;  ///< The mean size of a call.
};

struct CapacitySummary {
  std::vector<TrialSummary> trials;  ///< By rate.
  std::optional<double> held;        ///< The highest rate that did.
  std::optional<double> not_held;    ///< The lowest rate that missed the objective or overloaded the workers.
  /// The same two, among the trials that chance did not decide. The ceiling bounds the second.
  std::optional<double> at_least, at_most;
  std::optional<double> ceiling;
  std::optional<double> idle_latency;
  std::optional<double> ready;  ///< Until all workers were.
  std::optional<double> pss_bytes, added_worker_bytes;
  std::size_t lost_workers = 0;
  std::vector<std::string> warnings;
};

/// The requests a second that the workers answer when they never wait.
[[nodiscard]] std::optional<double> ceiling(const record::Capacity& capacity);

/// The objective's percentile for requests that meet no other. Each of those waits in vain for a batch to fill.
[[nodiscard]] std::optional<double> idle_latency(const record::Capacity& capacity);

[[nodiscard]] TrialSummary summarize(const record::Trial& trial, const record::CapacityCase& capacity_case);
[[nodiscard]] CapacitySummary summarize(const record::CapacityCase& capacity_case);

/// "p95"
[[nodiscard]] std::string percentile_name(const record::Objective& objective);
/// "87.5/s"
[[nodiscard]] std::string format_rate(double rate);

}  // namespace wisdom::metrics
