#include "wisdom/capacity/capacity_case.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "loaded_server.hpp"
#include "pool.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/metric.hpp"

namespace wisdom::capacity {
namespace {

void put_under_load(record::CapacityCase& capacity_case, const runner::Job& job, const Plan& plan,
                    const runner::Observer& observer) {
  auto& result = capacity_case.result;
  const runner::Limits limits{.timeout = job.settings.timeout,
                              .start = awake_now() - *result.elapsed,
                              .memory_bytes = parse_bytes(job.settings.memory_limit.value_or(""))};
  const system::NeighbourWatch neighbours;
  const auto workload = inputs::fit_workload(job.workload, result.model.info);
  const bool is_server = backends::is_served(result.settings);
  const auto target = is_server
                          ? std::unique_ptr<Target>(std::make_unique<LoadedServer>(capacity_case, *workload, limits))
                          : std::make_unique<Pool>(capacity_case, *workload, limits);
  observer.activity(!is_server ? "starting the workers" : is_attached(result.settings) ? "connecting" : "starting it");
  if (target->start(backends::resolve(result.settings, hub::Network::none).paths)) {
    explore(capacity_case, plan, [&](const Traffic& traffic, const std::string& purpose) {
      for (;;) {
        observer.activity(purpose);
        // Requests fall due while we are suspended, as by Ctrl-Z.
        const int resumed = times_resumed();
        auto served = target->serve(traffic);
        if (times_resumed() == resumed || served.ending != Ending::whole) return served;
      }
    });
  }
  target->quit();
  // A server that we didn't start would count among the other programs.
  if (!is_server || result.processes.front().peak_rss_bytes) result.other_cores = neighbours.other_cores();
  result.elapsed = awake_now() - limits.start;
}

/// Fails the case unless it has each figure that an objective names.
void require_figures(record::CapacityCase& capacity_case) {
  auto& result = capacity_case.result;
  for (const auto& objective : capacity_case.capacity.objectives()) {
    const auto name = name_of(objective.figure);
    if (result.failure || metrics::find_metric(name)->estimate(result)) continue;
    result.status = record::Status::unsupported;
    result.failure = {.stage = "inference",
                      .message = fmt::format("cannot hold an objective for {}\n  that takes a model which generates "
                                             "several tokens, and from a server a stream with their count\n  Name "
                                             "latency alone, as in --slo p95=2s.",
                                             name)};
  }
}

}  // namespace

record::CapacityCase run_capacity_case(runner::Job job, std::size_t replicas, const Plan& plan,
                                       const runner::Observer& observer) {
  job.settings.processes = 1;
  job.settings.repeats = 1;
  auto by_itself = observer;
  by_itself.activity = [&](const std::string& /*activity*/) {
    observer.activity(backends::is_served(job.settings) ? "a first look" : "one process by itself");
  };
  record::CapacityCase capacity_case{
      run_case(job, by_itself), {plan.objective, plan.max_wait, plan.seed, std::vector<record::Replica>(replicas)}};
  capacity_case.capacity.more_objectives = plan.more_objectives;
  require_figures(capacity_case);
  if (capacity_case.result.failure) return capacity_case;
  try {
    put_under_load(capacity_case, job, plan, observer);
  } catch (const std::runtime_error& error) {
    capacity_case.result.status = record::Status::failed;
    capacity_case.result.failure = {.stage = "startup", .message = error.what()};
  }
  const auto capped = [&](const record::Trial& trial) {
    return trial.rate * std::chrono::duration<double>(plan.duration).count() > kMostRequests;
  };
  if (plan.duration > Plan().duration && std::ranges::any_of(capacity_case.capacity.trials, capped)) {
    capacity_case.result.warnings.push_back(
        fmt::format("A trial has at most {} requests, so some were shorter than --duration.", kMostRequests));
  }
  return capacity_case;
}

}  // namespace wisdom::capacity
