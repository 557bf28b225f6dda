#include "wisdom/suite/merge.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "measuring.hpp"
#include "run_outcome.hpp"
#include "wisdom/record/file.hpp"

namespace wisdom::cli {
namespace {

fs::path folder_of(const fs::path& run) {
  return run.filename() == record::kFileName ? fs::absolute(run).parent_path() : run;
}

Exit run_merge(const Arguments& arguments) {
  const auto paths = arguments.all("RUN");
  std::vector<suite::NamedRun> runs;
  std::vector<std::string> warnings;
  for (const auto& path : paths) {
    const auto folder = folder_of(path);
    const bool cut_short = record::is_unfinished(folder);
    runs.push_back({path, cut_short ? suite::read_saved(folder) : record::read_run(path, record::Partial::allowed)});
    if (cut_short) warnings.push_back(fmt::format("{} never ended, and gives only the cases that it finished.", path));
  }
  auto [cases, shard, missing_shards, commit] = suite::merge(std::move(runs));
  if (missing_shards) warnings.push_back(*missing_shards);
  record::Run run{origin_of(arguments), std::move(cases)};
  run.origin.commit = commit;
  run.origin.shard = shard;
  run.origin.warnings = warnings;

  suite::ResultsFolder folder(arguments.one("--out"), "merged");
  const auto is_the_folder = [&](const fs::path& path) { return fs::equivalent(folder.path(), folder_of(path)); };
  if (folder.is_used() && !arguments.has("--overwrite") && std::ranges::none_of(paths, is_the_folder)) {
    throw Error(Fault::input, fmt::format("{} holds an earlier run", folder.shown().string()),
                "Name it as one of the runs to join, add --overwrite, or choose another --out.");
  }
  folder.check_room(run);
  const auto code = finish(outcome_of(run, folder, arguments));
  return warnings.empty() ? code : worse(code, Exit::case_failed);
}

}  // namespace

Command merge_command() {
  return {"merge", "Join a suite's shards, or a run and its reruns",
          output_flags({{"RUN", "RUN...", "Each a run.json or its folder", Times::at_least_once},
                        {"--overwrite", "", "Replace the run in --out", Times::at_most_once, group::kOutput}}),
          run_merge};
}

}  // namespace wisdom::cli
