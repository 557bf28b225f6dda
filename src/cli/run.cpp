#include "closing.hpp"
#include "measuring.hpp"

namespace wisdom::cli {
namespace {

/// Only numbers, choices and pauses are split at commas, since a path or a command may hold one.
bool takes_comma_list(const protocol::Option& option) {
  return option.most > 0 || !option.choices.empty() || option.name == "idle";
}

/// The flags as an entry of a suite.
Json read_entry(const Arguments& arguments) {
  auto entry = Json::object();
  for (const auto& option : protocol::options()) {
    for (const auto& value : arguments.all("--" + std::string(option.name))) {
      const auto parts = takes_comma_list(option) ? split_at_commas(value) : std::vector{value};
      for (const auto& part : parts) entry[option.name].push_back(part);
    }
  }
  return entry;
}

Exit run(const Arguments& arguments) {
  const auto plan = suite::make_plan({{"cases", Json::array({read_entry(arguments)})}}, ".", "");
  check_plan(plan);
  if (arguments.has("--dry-run")) return list_cases(plan.cases, arguments);
  for (const auto& planned : plan.cases) require_model(planned.job.settings);
  const suite::ResultsFolder folder(arguments.one("--out"), subject(plan.cases.front().job.settings));
  check_subfolders(folder, plan);
  if (has_slurm_job(folder)) discard_slurm_job(folder);
  folder.clear();

  record::Run run{origin_of(arguments)};
  suite::Ledger ledger(folder, plan.cases);
  run_here(ledger.pending(plan.cases, {}, run.origin.warnings), ledger, console_watcher());
  run.cases = ledger.take_cases(run.origin.warnings);
  // Its own command runs a single case again.
  if (run.cases.size() == 1) run.cases.front().source.reset();
  return close_run(run, folder, arguments);
}

}  // namespace

Command run_command() {
  auto flags = setting_flags({});
  for (auto& flag : flags) flag.times = Times::any;
  flags.push_back({"--dry-run", "", "List the cases that repeated flags and comma lists give, and run none"});
  return {"run", "Time a model's load, stage by stage, and each sentence once it is loaded", output_flags(flags), run};
}

}  // namespace wisdom::cli
