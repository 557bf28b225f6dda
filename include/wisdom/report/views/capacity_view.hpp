#pragma once

#include "wisdom/record/capacity.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// Each split's trials, the splits side by side, and what follows from them.
[[nodiscard]] Document capacity_view(const record::CapacityRun& run);

}  // namespace wisdom::report
