#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

#include "support/cases.hpp"
#include "wisdom/capacity/search.hpp"
#include "wisdom/metrics/capacity_summary.hpp"

/// Workers on a simulated clock.
namespace wisdom::test {

using ServiceTime = std::function<Duration(std::size_t requests)>;

inline ServiceTime fixed(Duration time) {
  return [time](std::size_t /*requests*/) { return time; };
}

inline std::vector<record::Call> simulate(const capacity::Traffic& traffic, const ServiceTime& service) {
  capacity::Queue queue(traffic);
  std::vector<record::Call> calls;
  for (std::vector<Duration> free_at(traffic.workers);;) {
    const auto first_free = std::ranges::min_element(free_at);
    const auto claim = queue.claim(*first_free);
    if (!claim) return calls;
    const auto time = service(claim->count);
    *first_free = claim->start + time;
    const auto worker = static_cast<std::size_t>(first_free - free_at.begin());
    calls.push_back({worker, claim->count, claim->start, claim->start, *first_free, time});
  }
}

inline record::CapacityCase unmeasured_split(const capacity::Plan& plan, std::size_t workers, int batch) {
  record::CapacityCase capacity_case{made_up_case(1),
                                     {plan.objective, plan.max_wait, plan.seed, std::vector<record::Replica>(workers)}};
  capacity_case.result.settings.threads = 1;
  capacity_case.result.settings.batch = batch;
  return capacity_case;
}

inline record::CapacityCase explored(const capacity::Plan& plan, const ServiceTime& service, std::size_t workers = 1,
                                     int batch = 1) {
  auto capacity_case = unmeasured_split(plan, workers, batch);
  explore(capacity_case, plan, [&](const capacity::Traffic& traffic, const std::string& /*purpose*/) {
    return capacity::Served{simulate(traffic, service)};
  });
  return capacity_case;
}

}  // namespace wisdom::test
