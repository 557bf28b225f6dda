#pragma once

#include "wisdom/inputs/workload.hpp"

namespace wisdom::inputs {

/// Reads `--references` into a workload that has its inputs and candidates. Throws `Fault::input`.
void add_references(const protocol::Settings& settings, Workload& workload);

}  // namespace wisdom::inputs
