#pragma once

#include "wisdom/record/run.hpp"
#include "wisdom/report/document.hpp"

/// Of a run whose origin has a `tuning`.
namespace wisdom::report {

[[nodiscard]] Document tuning_view(const record::Run& run);

/// What goes with the winner's files.
[[nodiscard]] Document winner_view(const record::Run& run);

[[nodiscard]] std::string tuning_json(const record::Run& run);

}  // namespace wisdom::report
