#include "measuring.hpp"
#include "planning.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::cli {
namespace {

/// Only numbers, choices and pauses are split at commas, since a path or a command may hold one.
bool takes_comma_list(const settings::Option& option) {
  const bool pause = option.holds<std::optional<Duration>>() && option.role == settings::Role::workload;
  return option.most > 0 || !backends::choices_of(option).empty() || pause;
}

suite::FlagValues read_axes(const Arguments& arguments) {
  suite::FlagValues axes;
  for (const auto& option : settings::options()) {
    const std::string name(option.name);
    for (const auto& value : arguments.all("--" + name))
      std::ranges::copy(takes_comma_list(option) ? split_at_commas(value) : std::vector{value},
                        std::back_inserter(axes[name]));
  }
  return axes;
}

Exit run_cases(const Arguments& arguments) {
  const auto plan = suite::plan_flags(read_axes(arguments));
  check_plan(plan);
  if (arguments.has("--paired")) suite::check_paired(plan.cases);
  if (arguments.has("--dry-run")) return list_cases(plan.cases, arguments);
  for (const auto& planned : plan.cases) require_model(planned.job.settings);
  suite::ResultsFolder folder(arguments.one("--out"), subject(plan.cases.front().job.settings));
  check_room(folder, plan);
  if (has_slurm_job(folder)) discard_slurm_job(folder);
  folder.replace_earlier();

  record::Run run{origin_of(arguments)};
  suite::CaseStore store(folder, plan.cases);
  const auto pending = store.pending(plan.cases, {}, run.origin.warnings);
  if (arguments.has("--paired")) {
    run_paired(pending, store, console_watcher(plan.cases));
  } else {
    run_here(pending, store, console_watcher(plan.cases), suite::Rivals::all);
  }
  run.cases = store.take_cases(run.origin.warnings);
  folder.require_begun(run.cases);
  // Its own command runs a single case again.
  if (run.cases.size() == 1) run.cases.front().source.reset();
  return finish(outcome_of(run, folder, arguments));
}

}  // namespace

Command run_command() {
  auto flags = setting_flags(settings::Use::run, {});
  for (auto& flag : flags) {
    const auto& option = settings::option_named(flag.name.substr(2));
    flag.times = Times::any;
    flag.takes_list = takes_comma_list(option) && option.role == settings::Role::workload;
  }
  flags.push_back({.name = "--paired",
                   .help = "Keep all cases loaded and let their calls take turns, which shows smaller differences",
                   .group = group::kCases});
  flags.push_back({.name = "--dry-run",
                   .help = "List the cases that repeated flags and comma lists give, and run none",
                   .group = group::kCases});
  return {"run", "Time a model's start and its answers (the default command)", output_flags(flags), run_cases};
}

}  // namespace wisdom::cli
