#pragma once

#include "command.hpp"
#include "wisdom/runner/measurement.hpp"

/// What the commands that measure have in common.
namespace wisdom::cli {

/// A flag for each setting, and then `more`.
[[nodiscard]] std::vector<Flag> setting_flags(const std::vector<Flag>& more);
[[nodiscard]] protocol::Settings read_settings(const Arguments& arguments);

[[nodiscard]] runner::Observer console_observer();

/// Downloads the model now, so that one that isn't there stops the command before anything is written.
/// A fault in its files is left for its case to report.
void require_model(const protocol::Settings& settings);

[[nodiscard]] record::Origin origin_of(const Arguments& arguments);

/// Writes `run.json` and the reports, and returns the run as any later reader will find it.
record::Run save(const record::Run& run, const fs::path& folder);

}  // namespace wisdom::cli
