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
  std::optional<double> missed_share;  ///< Over a limit, or never answered.
  std::optional<stats::Interval> missed_interval;
  /// Of latency from the due time. Absent where the requests are too few, or it falls on one without an answer.
  std::optional<double> median, p90, p95, p99;
  std::optional<double> at_objective;          ///< The same, of the figure that the first objective names.
  std::vector<std::optional<double>> at_more;  ///< Likewise, for each further one.
  std::optional<double> good_rate;             ///< Requests a second that were within every limit.
  std::optional<double> token_rate;            ///< Generated tokens a second.
  std::optional<double> late_p99;              ///< Of how long after their time requests were sent.
  std::size_t errors = 0;                      ///< Of the unanswered, those that a server failed.
  std::optional<std::string> first_error;
  /// Means over the answered requests. Queueing includes lateness, and service includes the round trip.
  std::optional<double> queueing, service, lateness, round_trip;
  std::optional<double> batch;  ///< The mean size of a call.
};

/// An objective that isn't met even without load. Without a value, its percentile falls on errors.
struct IdleMiss {
  record::Objective objective;
  std::optional<double> value;
};

struct CapacitySummary {
  std::vector<TrialSummary> trials;  ///< By rate.
  std::optional<double> held;        ///< The highest rate that did.
  std::optional<double> not_held;    ///< The lowest rate that missed the objective or overloaded the workers.
  /// The same two, among the trials that chance did not decide. The ceiling bounds the second.
  std::optional<double> at_least, at_most;
  std::optional<double> ceiling;
  std::optional<double> idle_latency;
  std::optional<IdleMiss> idle_miss;
  std::optional<double> ready;  ///< Until all workers were.
  std::optional<double> pss_bytes, added_worker_bytes;
  std::size_t lost_workers = 0;
  std::vector<std::string> warnings;
};

/// A client that is busy for more of its time than this may be what limits the rate.
inline constexpr double kBusyClient = 0.7;

/// The requests a second that the workers answer when they never wait.
[[nodiscard]] std::optional<double> ceiling(const record::CapacityCase& capacity_case);

/// From the start of those calls to the last answer. Empty without any.
[[nodiscard]] std::optional<double> answers_per_second(std::span<const record::Call> calls);

[[nodiscard]] Duration longest_limit(const record::Capacity& capacity);
[[nodiscard]] std::optional<IdleMiss> idle_miss(const record::Capacity& capacity);

/// The first objective's percentile for requests that meet no other. Each of those waits in vain for a batch to fill.
[[nodiscard]] std::optional<double> idle_latency(const record::Capacity& capacity);

[[nodiscard]] TrialSummary summarize(const record::Trial& trial, const record::CapacityCase& capacity_case);
[[nodiscard]] CapacitySummary summarize(const record::CapacityCase& capacity_case);

/// "p95", "first token p95"
[[nodiscard]] std::string percentile_name(const record::Objective& objective);
/// "87.5/s"
[[nodiscard]] std::string format_rate(double rate);

}  // namespace wisdom::metrics
