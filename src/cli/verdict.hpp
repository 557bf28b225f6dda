#pragma once

#include "outcome.hpp"
#include "wisdom/compare/comparison.hpp"
#include "wisdom/core/files.hpp"

/// What the commands that give a verdict have in common.
namespace wisdom::cli {

/// `more`, and then the flags for the rules and the output.
[[nodiscard]] std::vector<Flag> verdict_flags(std::vector<Flag> more);

/// Checks the output's flags as well.
[[nodiscard]] compare::Rules read_rules(const Arguments& arguments);

/// The comparison as the flags ask for it, saved in every format to the folder, if there is one. It refers to the
/// comparison.
[[nodiscard]] Outcome outcome_of(const compare::Comparison& comparison, const Arguments& arguments,
                                 const std::optional<fs::path>& folder);

/// Removes what such an outcome saved there.
void remove_comparison(const fs::path& folder);

}  // namespace wisdom::cli
