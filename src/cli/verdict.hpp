#pragma once

#include "outcome.hpp"
#include "wisdom/compare/comparison.hpp"
#include "wisdom/core/files.hpp"
#include "wisdom/suite/results_folder.hpp"

/// What the commands that give a verdict have in common.
namespace wisdom::cli {

inline constexpr std::size_t kVerdictsOnScreen = 20;

/// What `--format` or `--json` asks for, else "text". Throws `Fault::input` unless it is one of `names`.
[[nodiscard]] std::string format_name(const Arguments& arguments, std::initializer_list<std::string_view> names);

/// The figures that a threshold or a budget may name.
[[nodiscard]] std::vector<std::string_view> figure_keys();

/// `more`, and then the flags for the rules.
[[nodiscard]] std::vector<Flag> rule_flags(std::vector<Flag> more);
[[nodiscard]] Flag accept_flag();
/// The same as `rule_flags`, and then those for the output.
[[nodiscard]] std::vector<Flag> verdict_flags(std::vector<Flag> more);

/// Checks the output's flags as well.
[[nodiscard]] compare::Rules read_rules(const Arguments& arguments);

/// The comparison as the flags ask for it, saved in every format to the folder, if there is one. It refers to the
/// comparison.
[[nodiscard]] Outcome outcome_of(const compare::Comparison& comparison, const Arguments& arguments,
                                 suite::ResultsFolder* folder);

/// Removes what such an outcome saved there.
void remove_comparison(suite::ResultsFolder& folder);
/// Throws `Fault::input` if its files would replace the user's.
void check_room_for_comparison(suite::ResultsFolder& folder);

}  // namespace wisdom::cli
