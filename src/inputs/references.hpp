#pragma once

#include "sources.hpp"
#include "wisdom/inputs/workload.hpp"

namespace wisdom::inputs {

/// Adds the references to a workload that has its inputs and candidates. Throws `Fault::input`.
void add_references(const Settings& settings, const Sources& sources, Workload& workload);

}  // namespace wisdom::inputs
