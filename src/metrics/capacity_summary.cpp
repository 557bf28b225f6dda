#include "wisdom/metrics/capacity_summary.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "wisdom/metrics/summary.hpp"

namespace wisdom::metrics {
namespace {

/// What the front end may add to a figure before a reader has to know.
constexpr double kOwnShare = 0.1;

/// Of a figure that every replica has.
std::optional<double> total(const std::vector<record::Replica>& replicas,
                            std::optional<std::uint64_t> record::Replica::* figure) {
  double sum = 0;
  for (const auto& replica : replicas) {
    if (!(replica.*figure)) return std::nullopt;
    sum += static_cast<double>(*(replica.*figure));
  }
  return sum;
}

void add_replicas(CapacitySummary& summary, const std::vector<record::Replica>& replicas) {
  if (std::ranges::all_of(replicas, [](const record::Replica& replica) { return replica.ready.has_value(); }))
    summary.ready = static_cast<double>(std::ranges::max(replicas, {}, &record::Replica::ready).ready->count());
  summary.pss_bytes = total(replicas, &record::Replica::pss_bytes);
  // A worker by itself has the mapped weights to itself, although a second one would share them.
  if (const auto own = total(replicas, &record::Replica::private_bytes); own && replicas.size() > 1)
    summary.added_worker_bytes = *own / static_cast<double>(replicas.size());
  summary.lost_workers = static_cast<std::size_t>(std::ranges::count(replicas, true, &record::Replica::lost));
}

/// The warnings of a plain run, for a case that takes the cores of all replicas.
std::vector<std::string> case_warnings(const record::CapacityCase& capacity_case) {
  auto result = capacity_case.result;
  if (!result.machine || !result.settings.threads) return summarize(result).warnings;
  const auto replicas = capacity_case.capacity.replicas.size();
  const auto threads = static_cast<std::size_t>(*result.settings.threads);
  const auto cores = static_cast<std::size_t>(result.machine->cores);
  result.settings.threads = static_cast<int>(std::min(replicas * threads, cores));
  if (replicas * threads > cores) {
    result.warnings.push_back(
        fmt::format("{} × {} shared {}, so they waited for each other. Lower --replicas or --threads.",
                    counted(replicas, "worker"), counted(threads, "thread"), counted(cores, "core")));
  }
  return summarize(result).warnings;
}

void warn_of_front_end(CapacitySummary& summary) {
  // The trial that the conclusion rests on.
  const auto trial =
      summary.held ? std::ranges::find(summary.trials, *summary.held, &TrialSummary::rate) : summary.trials.begin();
  if (trial == summary.trials.end() || !trial->round_trip) return;
  if (*trial->round_trip > kOwnShare * *trial->service) {
    summary.warnings.push_back(fmt::format(
        "At {}, the round trip to a worker was {} of a service time of {}. A daemon that calls the model in its own "
        "process would hold more.",
        format_rate(trial->rate), format_ns(*trial->round_trip), format_ns(*trial->service)));
  }
  if (const double latency = *trial->queueing + *trial->service; *trial->lateness > kOwnShare * latency) {
    summary.warnings.push_back(
        fmt::format("At {}, requests were sent {} late on average, which is part of their mean latency of {}. Leave a "
                    "core free for wisdom-bench itself.",
                    format_rate(trial->rate), format_ns(*trial->lateness), format_ns(latency)));
  }
}

/// Of a server's, whose calls have no round trip.
void warn_of_client(CapacitySummary& summary, const record::Capacity& capacity) {
  constexpr double kToleratedLatenessNs = 2e6;
  constexpr std::string_view kAdvice = "Leave a core free for wisdom-bench, or run it on another machine.";
  if (capacity.client_limited) {
    summary.warnings.push_back(fmt::format(
        "Our client was at its limit with {} requests in flight, so the ceiling is ours, and the server may hold more.",
        capacity.in_flight.value_or(0)));
  }
  const auto is_late = [&](const TrialSummary& trial) {
    return !trial.round_trip && trial.service &&
           trial.late_p99.value_or(*trial.lateness) > std::max(kToleratedLatenessNs, kOwnShare * *trial.service);
  };
  const auto is_busy = [](const record::Trial& trial) { return trial.client_share > kBusyClient; };
  if (const auto late = std::ranges::find_if(summary.trials, is_late); late != summary.trials.end()) {
    summary.warnings.push_back(
        fmt::format("At {}, our client was a limit: it sent some requests {} late, which is part of their latency. {}",
                    format_rate(late->rate), format_ns(late->late_p99.value_or(*late->lateness)), kAdvice));
  } else if (const auto busy = std::ranges::find_if(capacity.trials, is_busy); busy != capacity.trials.end()) {
    summary.warnings.push_back(fmt::format("At {}, our client was a limit: it was busy for {:.0f}% of the time. {}",
                                           format_rate(busy->rate), 100 * *busy->client_share, kAdvice));
  }
}

void warn_of_errors(CapacitySummary& summary, const record::Capacity& capacity) {
  const auto failed = [](const record::Call& call) { return call.error.has_value(); };
  if (const auto call = std::ranges::find_if(capacity.alone, failed); call != capacity.alone.end()) {
    summary.warnings.push_back(fmt::format("Without load, {} of {} failed. The first: {}",
                                           std::ranges::count_if(capacity.alone, failed),
                                           counted(capacity.alone.size(), "request"), *call->error));
  }
  const auto trial = std::ranges::find_if(summary.trials, [](const TrialSummary& one) { return one.errors > 0; });
  if (trial == summary.trials.end()) return;
  summary.warnings.push_back(fmt::format("At {}, {} of {} failed, and count as missed. The first: {}",
                                         format_rate(trial->rate), trial->errors, counted(trial->requests, "request"),
                                         *trial->first_error));
}

}  // namespace

CapacitySummary summarize(const record::CapacityCase& capacity_case) {
  const auto& capacity = capacity_case.capacity;
  CapacitySummary summary{.ceiling = ceiling(capacity_case),
                          .idle_latency = idle_latency(capacity),
                          .idle_miss = idle_miss(capacity),
                          .warnings = case_warnings(capacity_case)};
  if (!capacity.client_limited) summary.at_most = summary.ceiling;
  summary.trials.reserve(capacity.trials.size());
  for (const auto& trial : capacity.trials) summary.trials.push_back(summarize(trial, capacity_case));
  std::ranges::stable_sort(summary.trials, {}, &TrialSummary::rate);
  // What holds at a rate beyond chance holds at a lower one, however few requests that had.
  for (bool proven = false; auto& trial : summary.trials | std::views::reverse) {
    if (trial.finding != Finding::held) continue;
    trial.unsure = trial.unsure && !proven;
    proven = !trial.unsure;
  }
  for (const auto& trial : summary.trials) {
    const bool failed = trial.finding == Finding::missed || trial.finding == Finding::overloaded;
    if (failed && !summary.not_held) summary.not_held = trial.rate;
    if (failed && !trial.unsure && (!summary.at_most || trial.rate < summary.at_most)) summary.at_most = trial.rate;
    if (trial.finding != Finding::held) continue;
    summary.held = trial.rate;
    if (!trial.unsure && !summary.not_held) summary.at_least = trial.rate;
  }
  if (summary.not_held && summary.not_held < summary.held) {
    summary.warnings.push_back(
        fmt::format("{} held although {} did not, by chance, or because the machine's speed varied or workers wake "
                    "slowly from a pause. Raise --duration.",
                    format_rate(*summary.held), format_rate(*summary.not_held)));
  }
  add_replicas(summary, capacity.replicas);
  warn_of_front_end(summary);
  warn_of_client(summary, capacity);
  warn_of_errors(summary, capacity);
  return summary;
}

std::string percentile_name(const record::Objective& objective) {
  const auto figure =
      objective.figure == record::Figure::latency ? "" : find_metric(name_of(objective.figure))->brief();
  return fmt::format("{}{}p{}", figure, figure.empty() ? "" : " ", objective.percentile);
}

std::string format_rate(double rate) {
  return rate >= 999.5 ? fmt::format("{:.0f}/s", rate) : fmt::format("{:.3g}/s", rate);
}

}  // namespace wisdom::metrics
