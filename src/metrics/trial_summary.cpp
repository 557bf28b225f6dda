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

/// Of a request that had waited so long when its call was sent.
double figure_of(record::Figure figure, const record::Call& call, Duration waited) {
  if (!call.answered) return kNever;
  const auto reply = call.reply.value_or(protocol::Reply());
  const auto whole = *call.answered - call.sent;
  if (figure != record::Figure::later_token)
    return in_ns(waited + (figure == record::Figure::latency ? whole : reply.first_token.value_or(whole)));
  if (reply.later_token) return in_ns(*reply.later_token);
  // Where a stream's chunks came together, its whole time is a bound. A single token has no later one.
  return reply.tokens ? (*reply.tokens > 1 ? in_ns(whole) / (*reply.tokens - 1) : 0) : kNever;
}

/// One for each request.
stats::Values figures_of(record::Figure figure, const record::Trial& trial) {
  stats::Values values(trial.due.size(), kNever);
  for (std::size_t request = 0; const auto& call : trial.calls) {
    for (const auto end = request + call.requests; request < end; ++request)
      values[request] = figure_of(figure, call, call.sent - trial.due[request]);
  }
  return values;
}

std::optional<double> idle_figure(const record::Capacity& capacity, const record::Objective& objective) {
  stats::Values values;
  values.reserve(capacity.alone.size());
  for (const auto& call : capacity.alone) values.push_back(figure_of(objective.figure, call, capacity.max_wait));
  return latency_at(values, objective.share());
}

void add_counts_and_means(const record::Trial& trial, TrialSummary& summary) {
  double queueing = 0, service = 0, lateness = 0, requests = 0, calls = 0;
  std::optional<double> round_trip;
  stats::Values delays;
  for (std::size_t next = 0; const auto& call : trial.calls) {
    const auto first = std::exchange(next, next + call.requests);
    delays.push_back(in_ns(call.sent - call.planned));
    // Of errors that are alike, only the one that came back first has the body of its reply.
    if (call.error && (++summary.errors == 1 || call.error->starts_with(*summary.first_error + ':')))
      summary.first_error = call.error;
    if (!call.answered) continue;
    ++calls;
    for (auto request = first; request < next; ++request) {
      queueing += in_ns(call.sent - trial.due[request]);
      service += in_ns(*call.answered - call.sent);
      lateness += in_ns(call.sent - call.planned);
      if (call.model)
        round_trip = round_trip.value_or(0) + std::max(in_ns(*call.answered - call.sent - *call.model), 0.0);
      ++requests;
    }
  }
  summary.requests = trial.due.size();
  summary.unanswered = summary.requests - static_cast<std::size_t>(requests);
  summary.late_p99 = stats::percentile(delays, 0.99);
  if (calls == 0) return;
  summary.queueing = queueing / requests;
  summary.service = service / requests;
  summary.lateness = lateness / requests;
  if (round_trip) summary.round_trip = *round_trip / requests;
  summary.batch = requests / calls;
}

/// Empty unless each answer has its own count.
std::optional<double> token_rate_of(const record::Trial& trial) {
  double tokens = 0;
  stats::Values ends;
  for (const auto& call : trial.calls) {
    if (!call.answered) continue;
    if (!call.reply || !call.reply->tokens || call.requests > 1) return std::nullopt;
    tokens += *call.reply->tokens;
    ends.push_back(in_ns(*call.answered));
  }
  if (ends.empty()) return std::nullopt;
  // The answers end as far apart as the requests were due, unless a queue has grown meanwhile.
  const auto [first, last] = std::ranges::minmax(ends);
  return tokens / std::max(static_cast<double>(trial.due.size()) / trial.rate, (last - first) / 1e9);
}

/// Whether latency rose from each third of the trial to the next, by as much as a queue's that never settles. A
/// server's ceiling may be unknown, and nothing else then shows that.
bool keeps_rising(std::span<const double> latencies, const record::Trial& trial) {
  constexpr double kLeastRise = 1.5, kLeastShareOfTrial = 0.01;
  const auto size = latencies.size() / 3;
  if (size == 0) return false;
  const auto third = [&](std::size_t number) {
    const auto part = latencies.subspan(number * size, size);
    return stats::median({part.begin(), part.end()});
  };
  return third(0) < third(1) && third(1) < third(2) && third(2) > kLeastRise * third(0) &&
         third(2) - third(0) > kLeastShareOfTrial * in_ns(trial.due.back());
}

/// The rate as a share of what the workers sustain.
double utilization_of(const TrialSummary& summary, const record::CapacityCase& capacity_case) {
  const auto most = ceiling(capacity_case);
  const double utilization = most ? summary.rate / *most : 0;
  // Workers that batch are busy all the time long before they are overloaded. So is a server, which has no round trip.
  if (capacity_case.result.settings.batch > 1 || !summary.round_trip) return utilization;
  // The machine may have slowed down since the ceiling was measured.
  return std::max(utilization,
                  summary.rate * *summary.service / 1e9 / static_cast<double>(capacity_case.capacity.replicas.size()));
}

/// How a trial did by one objective.
struct Standing {
  std::optional<double> value;  ///< `kNever` or near it, where the percentile falls on a request without an answer.
  bool missed = false;
  bool unsure = true;
};

Standing standing_of(const stats::Values& values, const record::Objective& objective) {
  Standing standing{stats::percentile(values, objective.share())};
  standing.missed = standing.value > in_ns(objective.limit);
  if (values.size() < kBlocks) return standing;
  const auto [low, high] = missed_interval(values, objective);
  standing.unsure = 1 - objective.share() >= low && 1 - objective.share() <= high;
  return standing;
}

Finding judge(const record::Trial& trial, const TrialSummary& summary, std::span<const Standing> standings,
              const record::CapacityCase& capacity_case) {
  if (trial.cut_short) return Finding::cut_short;
  if (std::ranges::any_of(trial.calls, [](const record::Call& call) { return !call.answered && !call.error; }))
    return Finding::worker_lost;
  const double utilization = utilization_of(summary, capacity_case);
  if (utilization >= 1) return Finding::overloaded;
  if (std::ranges::any_of(standings, &Standing::missed)) return Finding::missed;
  const bool settled = static_cast<double>(summary.requests) * std::pow(1 - utilization, 2) >= kSpansToSettle &&
                       (summary.round_trip || !keeps_rising(figures_of(record::Figure::latency, trial), trial));
  const auto has_value = [](const Standing& standing) { return standing.value.has_value(); };
  return settled && std::ranges::all_of(standings, has_value) ? Finding::held : Finding::too_short;
}

}  // namespace

std::optional<double> answers_per_second(std::span<const record::Call> calls) {
  const auto answers = std::ranges::count_if(calls, [](const auto& call) { return call.answered.has_value(); });
  if (answers == 0) return std::nullopt;
  return 1e9 * static_cast<double>(answers) / in_ns(*std::ranges::max(calls, {}, &record::Call::answered).answered);
}

std::optional<double> ceiling(const record::CapacityCase& capacity_case) {
  const auto& capacity = capacity_case.capacity;
  if (capacity.in_flight) return answers_per_second(capacity.saturated);
  struct Work {
    double requests = 0;
    double time = 0;
  };
  std::map<std::size_t, Work> by_worker;
  for (const auto& call : capacity.saturated) {
    if (!call.answered) continue;
    by_worker[call.worker].requests += static_cast<double>(call.requests);
    by_worker[call.worker].time += in_ns(*call.answered - call.planned);
  }
  double rate = 0;
  for (const auto& [worker, work] : by_worker) rate += 1e9 * work.requests / work.time;
  return by_worker.empty() ? std::nullopt : std::optional(rate);
}

Duration longest_limit(const record::Capacity& capacity) {
  return std::ranges::max(capacity.objectives(), {}, &record::Objective::limit).limit;
}

std::optional<double> idle_latency(const record::Capacity& capacity) {
  return idle_figure(capacity, capacity.objective);
}

std::optional<IdleMiss> idle_miss(const record::Capacity& capacity) {
  const bool has_errors = std::ranges::any_of(capacity.alone, [](const auto& call) { return !call.answered; });
  for (const auto& objective : capacity.objectives()) {
    const auto value = idle_figure(capacity, objective);
    if (value ? *value > in_ns(objective.limit) : has_errors) return IdleMiss{objective, value};
  }
  return std::nullopt;
}

TrialSummary summarize(const record::Trial& trial, const record::CapacityCase& capacity_case) {
  TrialSummary summary{.rate = trial.rate, .token_rate = token_rate_of(trial)};
  add_counts_and_means(trial, summary);
  const auto latencies = figures_of(record::Figure::latency, trial);
  summary.median = latency_at(latencies, 0.5);
  summary.p90 = latency_at(latencies, 0.90);
  summary.p95 = latency_at(latencies, 0.95);
  summary.p99 = latency_at(latencies, 0.99);
  std::vector<Standing> standings;
  stats::Values misses(latencies.size());  // 1 for a request that is over any limit.
  for (const auto& objective : capacity_case.capacity.objectives()) {
    const auto values = figures_of(objective.figure, trial);
    (standings.empty() ? summary.at_objective : summary.at_more.emplace_back()) = latency_at(values, objective.share());
    standings.push_back(standing_of(values, objective));
    for (std::size_t at = 0; at < values.size(); ++at)
      misses[at] = values[at] > in_ns(objective.limit) ? 1 : misses[at];
  }
  summary.finding = judge(trial, summary, standings, capacity_case);
  const auto surely_missed = [](const Standing& standing) { return standing.missed && !standing.unsure; };
  summary.unsure = summary.finding == Finding::held
                       ? std::ranges::any_of(standings, &Standing::unsure)
                       : summary.finding == Finding::missed && std::ranges::none_of(standings, surely_missed);
  if (latencies.size() < kBlocks) return summary;
  summary.missed_share = share_above(misses, 0);
  summary.missed_interval = missed_interval(misses, {capacity_case.capacity.objective.percentile, Duration()});
  if (!trial.cut_short) summary.good_rate = trial.rate * (1 - *summary.missed_share);
  return summary;
}

}  // namespace wisdom::metrics
