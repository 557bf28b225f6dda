#pragma once

#include "command.hpp"
#include "wisdom/suite/plan.hpp"
#include "wisdom/suite/results_folder.hpp"

/// What `run` and `suite` do with a plan before they measure.
namespace wisdom::cli {

/// Warns of what the plan warns of, and throws `Fault::input` for a budget that cannot be read.
void check_plan(const suite::Plan& plan);

/// Throws `Fault::input` if something in the folder stands where the plan's results must go.
void check_room(suite::ResultsFolder& folder, const suite::Plan& plan);

/// Prints the cases' ids.
[[nodiscard]] Exit list_cases(std::span<const suite::Planned> cases, const Arguments& arguments);

}  // namespace wisdom::cli
