#pragma once

#include "wisdom/capacity/search.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::capacity {

/// Measures one process by itself, as a plain run does and with all its checks, and then so many resident workers under
/// load. Whatever happens to them is in the result.
[[nodiscard]] record::CapacityCase run_capacity_case(runner::Job job, std::size_t replicas, const Plan& plan,
                                                     const runner::Observer& observer = {});

}  // namespace wisdom::capacity
