#pragma once

#include "wisdom/inputs/workload.hpp"

namespace wisdom::inputs {

/// Reads `--body`. One that is the whole request and has no place for a text becomes the only input.
void add_request_body(const Settings& settings, Workload& workload);

}  // namespace wisdom::inputs
