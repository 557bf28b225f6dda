#include "wisdom/capacity/capacity_case.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "pool.hpp"
#include "wisdom/core/interrupt.hpp"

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
  Pool pool(capacity_case, *workload, limits);
  observer.activity("starting the workers");
  if (pool.start(backends::resolve(result.settings, hub::Network::none).paths)) {
    explore(capacity_case, plan, [&](const Traffic& traffic, const std::string& purpose) {
      for (;;) {
        observer.activity(purpose);
        // Requests fall due while we are suspended, as by Ctrl-Z.
        const int resumed = times_resumed();
        auto served = pool.serve(traffic);
        if (times_resumed() == resumed || served.ending != Ending::whole) return served;
      }
    });
  }
  pool.quit();
  result.other_cores = neighbours.other_cores();
  result.elapsed = awake_now() - limits.start;
}

}  // namespace

record::CapacityCase run_capacity_case(runner::Job job, std::size_t replicas, const Plan& plan,
                                       const runner::Observer& observer) {
  job.settings.processes = 1;
  job.settings.repeats = 1;
  auto by_itself = observer;
  by_itself.activity = [&](const std::string& /*activity*/) { observer.activity("one process by itself"); };
  record::CapacityCase capacity_case{
      run_case(job, by_itself), {plan.objective, plan.max_wait, plan.seed, std::vector<record::Replica>(replicas)}};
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
