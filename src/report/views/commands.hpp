#pragma once

#include "wisdom/analysis/analyzed_run.hpp"

/// Command lines that a reader can paste into a shell.
namespace wisdom::report {

struct CommandLine {
  std::string purpose;
  std::string text;
};

/// The run's own command. Empty if the record lacks it.
[[nodiscard]] std::string run_command_line(const record::Origin& origin);

/// Measures this case alone, with the settings that it used.
[[nodiscard]] std::string case_command_line(const record::Case& result);

/// Reruns the cases that failed unexpectedly or never ended, if there are any.
[[nodiscard]] std::optional<CommandLine> rerun_command(const analysis::AnalyzedRun& analyzed);

}  // namespace wisdom::report
