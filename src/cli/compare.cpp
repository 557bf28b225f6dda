#include "verdict.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/views/comparison_view.hpp"

namespace wisdom::cli {
namespace {

Exit run_compare(const Arguments& arguments) {
  const auto rules = read_rules(arguments);
  const auto paths = arguments.all("records");
  if (paths.size() < 2)
    throw Error(Fault::input, "compare needs a baseline and a new run", "Run wisdom-bench compare BASE NEW.");
  std::vector<record::Run> runs;
  runs.reserve(paths.size());
  for (const auto& path : paths) runs.push_back(record::read_run(path));
  std::optional<suite::ResultsFolder> folder;
  if (const auto out = arguments.one("--out")) check_room_for_comparison(folder.emplace(out, ""));
  const auto comparison = compare_runs(std::span(runs).first(runs.size() - 1), runs.back(), rules);
  auto outcome = outcome_of(comparison, arguments, folder ? &*folder : nullptr);
  outcome.troubles = report::comparison_warnings(comparison, kVerdictsOnScreen);
  return finish(outcome);
}

}  // namespace

Command compare_command() {
  return {"compare", "Tell whether a stored run is slower than its baseline",
          verdict_flags(
              {{"records", "BASE... NEW", "Each a run.json or its folder; the oldest first", Times::at_least_once},
               {.name = "--budget",
                .placeholder = "FIGURE=LIMIT",
                .help = "Fail if the new run is over this limit, as in load=800ms or p95=20ms; may repeat",
                .times = Times::any,
                .group = group::kVerdict,
                .keys = figure_keys()},
               accept_flag(),
               out_flag("Also write the comparison there, in every format")}),
          run_compare};
}

}  // namespace wisdom::cli
