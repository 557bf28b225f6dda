#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "wisdom/metrics/capacity_summary.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

/// The latency of a request without an answer. It is finite, so that a percentile can be interpolated towards it.
constexpr double kNever = 1e100;
constexpr double kLongestRealNs = 1e19;

/// A queue at a share u of what its workers sustain forgets that it began empty after some 1 / (1 - u)²
/// requests. A trial needs several such spans, or it shows shorter waits than a daemon will have.
constexpr double kSpansToSettle = 4;

constexpr std::size_t kBlocks = 10;
constexpr double kStudentForBlocks = 2.262;  // Two-sided 95%, 9 degrees of freedom.
constexpr double kNormal = 1.96;

std::optional<double> latency_at(const stats::Values& latencies, double share) {
  const auto value = stats::percentile(latencies, share);
  return value && *value < kLongestRealNs ? value : std::nullopt;
}

double share_above(std::span<const double> latencies, double limit) {
  const auto count = std::ranges::count_if(latencies, [&](double latency) { return latency > limit; });
  return static_cast<double>(count) / static_cast<double>(latencies.size());
}

/// The 95% interval of the share that missed. Requests miss in runs, since they stand in one queue, so the spread is
/// that between stretches of the trial, and never less than independent requests would have at the objective.
stats::Interval missed_interval(std::span<const double> latencies, const record::Objective& objective) {
  const auto count = latencies.size();
  const double whole = share_above(latencies, in_ns(objective.limit));
  double squares = 0;
  for (std::size_t block = 0; block < kBlocks; ++block) {
    const auto first = count * block / kBlocks;
    const auto stretch = latencies.subspan(first, count * (block + 1) / kBlocks - first);
    squares += std::pow(share_above(stretch, in_ns(objective.limit)) - whole, 2);
  }
  // As a factor, since a trial more often has too few of the rare long queues than too many.
  const double factor =
      whole > 0 ? std::exp(kStudentForBlocks * std::sqrt(squares / (kBlocks - 1) / kBlocks) / whole) : 1;
  const double reach = kNormal * std::sqrt(objective.share() * (1 - objective.share()) / static_cast<double>(count));
  return {std::max(std::min(whole / factor, whole - reach), 0.0),
          std::min(std::max(whole * factor, whole + reach), 1.0)};
}

/// Fills in the counts and means, and returns each request's latency.
stats::Values follow_requests(const record::Trial& trial, TrialSummary& summary) {
  stats::Values latencies(trial.due.size(), kNever);
  double queueing = 0, service = 0, lateness = 0, round_trip = 0, requests = 0, calls = 0;
  for (std::size_t next = 0; const auto& call : trial.calls) {
    const auto first = std::exchange(next, next + call.requests);
    if (!call.answered) continue;
    ++calls;
    for (auto request = first; request < next; ++request) {
      latencies[request] = in_ns(*call.answered - trial.due[request]);
      queueing += in_ns(call.sent - trial.due[request]);
      service += in_ns(*call.answered - call.sent);
      lateness += in_ns(call.sent - call.planned);
      round_trip += std::max(in_ns(*call.answered - call.sent - *call.model), 0.0);
      ++requests;
    }
  }
  summary.requests = latencies.size();
  summary.unanswered = latencies.size() - static_cast<std::size_t>(requests);
  if (calls == 0) return latencies;
  summary.queueing = queueing / requests;
  summary.service = service / requests;
  summary.lateness = lateness / requests;
  summary.round_trip = round_trip / requests;
  summary.batch = requests / calls;
  return latencies;
}

/// The rate as a share of what the workers sustain.
double utilization_of(const TrialSummary& summary, const record::CapacityCase& capacity_case) {
  const auto most = ceiling(capacity_case.capacity);
  const double utilization = most ? summary.rate / *most : 0;
  // Workers that batch are busy all the time long before they are overloaded.
  if (capacity_case.result.settings.batch > 1 || !summary.service) return utilization;
  // The machine may have slowed down since the ceiling was measured.
  return std::max(utilization,
                  summary.rate * *summary.service / 1e9 / static_cast<double>(capacity_case.capacity.replicas.size()));
}

Finding judge(const record::Trial& trial, const TrialSummary& summary, const stats::Values& latencies,
              const record::CapacityCase& capacity_case) {
  const auto& objective = capacity_case.capacity.objective;
  if (trial.cut_short) return Finding::cut_short;
  if (std::ranges::any_of(trial.calls, [](const record::Call& call) { return !call.answered; }))
    return Finding::worker_lost;
  const double utilization = utilization_of(summary, capacity_case);
  if (utilization >= 1) return Finding::overloaded;
  const auto latency = stats::percentile(latencies, objective.share());
  if (latency > in_ns(objective.limit)) return Finding::missed;
  const bool settled = static_cast<double>(latencies.size()) * std::pow(1 - utilization, 2) >= kSpansToSettle;
  return latency && settled ? Finding::held : Finding::too_short;
}

}  // namespace

std::optional<double> ceiling(const record::Capacity& capacity) {
  struct Work {
    double requests = 0;
    double time = 0;
  };
  std::map<std::size_t, Work> by_worker;
  for (const auto& call : capacity.saturated) {
    by_worker[call.worker].requests += static_cast<double>(call.requests);
    by_worker[call.worker].time += in_ns(*call.answered - call.planned);
  }
  double rate = 0;
  for (const auto& [worker, work] : by_worker) rate += 1e9 * work.requests / work.time;
  return by_worker.empty() ? std::nullopt : std::optional(rate);
}

std::optional<double> idle_latency(const record::Capacity& capacity) {
  stats::Values latencies;
  latencies.reserve(capacity.alone.size());
  for (const auto& call : capacity.alone) latencies.push_back(in_ns(capacity.max_wait + *call.answered - call.sent));
  return stats::percentile(latencies, capacity.objective.share());
}

TrialSummary summarize(const record::Trial& trial, const record::CapacityCase& capacity_case) {
  const auto& objective = capacity_case.capacity.objective;
  TrialSummary summary{.rate = trial.rate};
  const auto latencies = follow_requests(trial, summary);
  summary.finding = judge(trial, summary, latencies, capacity_case);
  summary.median = latency_at(latencies, 0.5);
  summary.at_objective = latency_at(latencies, objective.share());
  summary.p90 = latency_at(latencies, 0.90);
  summary.p95 = latency_at(latencies, 0.95);
  summary.p99 = latency_at(latencies, 0.99);
  summary.unsure = summary.finding == Finding::held || summary.finding == Finding::missed;
  if (latencies.size() < kBlocks) return summary;
  summary.missed_share = share_above(latencies, in_ns(objective.limit));
  const auto [low, high] = summary.missed_interval.emplace(missed_interval(latencies, objective));
  if (const double allowed = 1 - objective.share(); allowed < low || allowed > high) summary.unsure = false;
  return summary;
}

}  // namespace wisdom::metrics
