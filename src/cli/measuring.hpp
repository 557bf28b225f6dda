#pragma once

#include "command.hpp"
#include "wisdom/runner/measurement.hpp"
#include "wisdom/settings/options.hpp"

/// What the commands that measure have in common.
namespace wisdom::cli {

/// A flag for each option of the command, and then `more`, which take the place of any with their names.
[[nodiscard]] std::vector<Flag> setting_flags(settings::Use command, const std::vector<Flag>& more);
/// The names of its options that change what is measured.
[[nodiscard]] std::vector<std::string_view> workload_keys(settings::Use command);
[[nodiscard]] Settings read_settings(const Arguments& arguments);

/// Downloads the model now, so that one that isn't there stops the command before anything is written.
/// A fault in its files is left for its case to report.
void require_model(const Settings& settings);

[[nodiscard]] record::Origin origin_of(const Arguments& arguments);

}  // namespace wisdom::cli
