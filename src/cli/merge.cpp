#include "wisdom/suite/merge.hpp"

#include "closing.hpp"
#include "measuring.hpp"
#include "wisdom/record/file.hpp"

namespace wisdom::cli {
namespace {

Exit run(const Arguments& arguments) {
  std::vector<suite::NamedRun> runs;
  for (const auto& path : arguments.all("RUN"))
    runs.push_back({path, record::read_run(path, record::EmptyShard::allowed)});
  auto [cases, missing_shards, commit] = suite::merge(std::move(runs));
  record::Run run{origin_of(arguments), std::move(cases)};
  run.origin.commit = commit;
  if (missing_shards) run.origin.warnings.push_back(*missing_shards);
  const auto code = close_run(run, suite::ResultsFolder(arguments.one("--out"), "merged"), arguments);
  return missing_shards ? worse(code, Exit::case_failed) : code;
}

}  // namespace

Command merge_command() {
  return {"merge", "Join the records of shards, or of a run and its reruns",
          output_flags({{"RUN", "PATH...", "Each a run.json or its folder", Times::at_least_once}}), run};
}

}  // namespace wisdom::cli
