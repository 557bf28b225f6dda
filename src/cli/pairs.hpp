#pragma once

#include "command.hpp"
#include "wisdom/paired/ab.hpp"
#include "wisdom/suite/results_folder.hpp"

/// What the commands that measure two sides turn by turn have in common.
namespace wisdom::cli {

[[nodiscard]] paired::Plan read_pairs_plan(const Arguments& arguments);
[[nodiscard]] Duration read_time_limit(const std::string& text);

[[nodiscard]] Flag setup_flag();

/// Throws `Fault::input` if nothing of what is measured could come from a commit.
void require_own_files(const Settings& settings, std::string_view command);

/// `a/` and `b/`, checked for room. Their earlier runs stay until they are begun.
struct SideFolders {
  explicit SideFolders(suite::ResultsFolder& folder);

  std::array<suite::ResultsFolder, 2> sides;

 private:
  static fs::path checked(suite::ResultsFolder& folder, const char* name);
};

}  // namespace wisdom::cli
