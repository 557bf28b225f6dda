#pragma once

#include "command.hpp"
#include "wisdom/suite/executors.hpp"

/// What `run`, `suite` and `merge` have in common.
namespace wisdom::cli {

/// `more`, and then the flags for the output.
[[nodiscard]] std::vector<Flag> output_flags(std::vector<Flag> more);

/// Warns of what the plan warns of, and throws `Fault::input` for a budget that cannot be read.
void check_plan(const suite::Plan& plan);

/// Throws `Fault::input` if something in the folder stands where the plan's results must go.
void check_subfolders(const suite::ResultsFolder& folder, const suite::Plan& plan);

/// Prints the cases' ids.
[[nodiscard]] Exit list_cases(std::span<const suite::Planned> cases, const Arguments& arguments);

/// Progress on stderr: a line for each case that ends, if there are several.
[[nodiscard]] suite::Watcher console_watcher();

void tell_warnings(std::span<const std::string> warnings);

/// Shows the run, writes its files, and gives its exit code.
[[nodiscard]] Exit close_run(const record::Run& run, const suite::ResultsFolder& folder, const Arguments& arguments);

}  // namespace wisdom::cli
