#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wisdom/capacity/queue.hpp"
#include "wisdom/record/capacity.hpp"

namespace wisdom::capacity {

/// Bounds a trial's memory, and the record.
inline constexpr std::size_t kMostRequests = 20'000;

struct Plan {
  record::Objective objective;
  Duration max_wait{};
  std::uint32_t seed = 1;
  std::vector<double> rates;                    ///< In place of the search.
  Duration duration = std::chrono::seconds(8);  ///< Of a trial, unless that gives too few requests or too many.
  std::optional<std::size_t> min_requests;
  std::vector<record::Objective> more_objectives;

  /// The one whose percentile takes the most requests.
  [[nodiscard]] record::Objective highest_objective() const;
};

/// The fewest requests that support the objective's percentile.
[[nodiscard]] std::size_t fewest_requests(const record::Objective& objective);

enum class Ending { whole, worker_lost, cut_short };

struct Served {
  std::vector<record::Call> calls;  ///< In the order of their requests.
  Ending ending = Ending::whole;
  std::optional<double> client_share;  ///< Of that time, for how much a server's client was busy.
};

/// Workers, real or simulated. The text says what the traffic is for.
using Serve = std::function<Served(const Traffic& traffic, const std::string& purpose)>;

/// Measures the split's workers idle and saturated, and then at the plan's rates or at those of a bisection below the
/// ceiling. It stops after any traffic that doesn't end whole, since the workers are then no longer the same.
void explore(record::CapacityCase& capacity_case, const Plan& plan, const Serve& serve);

}  // namespace wisdom::capacity
