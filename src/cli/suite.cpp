#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "measuring.hpp"
#include "planning.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "suite_baseline.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/suggestion.hpp"
#include "wisdom/settings/options.hpp"
#include "wisdom/suite/selection.hpp"

namespace wisdom::cli {
namespace {

constexpr auto kExecutors = std::to_array<std::string_view>({"local", "slurm"});

suite::FlagValues read_overrides(const Arguments& arguments) {
  suite::FlagValues overrides;
  for (const auto& name : read_settings(arguments).given) overrides[name] = arguments.all("--" + name);
  return overrides;
}

void check_flags(const Arguments& arguments) {
  const auto refuse_if = [](bool wrong, std::string_view what, std::string_view advice) {
    if (wrong) throw Error(Fault::input, what, advice);
  };
  const bool goes_on = arguments.has("--resume") || arguments.has("--retry-failed");
  const auto executor = arguments.one("--executor").value_or("local");
  refuse_if(goes_on && !arguments.has("--out"), "there is no earlier run to go on with", "Name its folder with --out.");
  refuse_if(goes_on && arguments.has("--overwrite"), "--overwrite would leave nothing to go on with", "Leave it out.");
  refuse_if(arguments.has("--status") && !arguments.has("--retry-failed"), "--status is for --retry-failed",
            "Add that flag.");
  settings::check_choice("executor", executor, kExecutors);
  refuse_if(executor != "slurm" && (arguments.has("--sbatch") || arguments.has("--tasks")),
            "--sbatch and --tasks are for Slurm", "Add --executor slurm.");
}

suite::Again read_again(const Arguments& arguments) {
  suite::Again again{.changed = arguments.has("--resume")};
  if (!arguments.has("--retry-failed")) return again;
  const auto not_ok = std::span(record::kStatusNames).subspan(1);
  const auto names = arguments.one("--status").value_or(fmt::format("{}", fmt::join(not_ok, ",")));
  for (const auto& name : split_at_commas(names)) {
    const auto found = std::ranges::find(not_ok, name);
    if (found == not_ok.end()) throw bad_value("--status", name, choose_from(name, not_ok));
    again.statuses.push_back(static_cast<record::Status>(found - not_ok.begin() + 1));
  }
  return again;
}

suite::SlurmOptions read_slurm_options(const Arguments& arguments) {
  suite::SlurmOptions options{.flags = arguments.all("--sbatch")};
  if (const auto text = arguments.one("--tasks")) {
    const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), options.most_tasks);
    if (error != std::errc() || *end != '\0' || options.most_tasks == 0) {
      throw bad_value("--tasks", *text, "Give a whole number from 1.");
    }
  }
  return options;
}

void claim(suite::ResultsFolder& folder, const Arguments& arguments) {
  const bool used = folder.is_used() || has_slurm_job(folder);
  if (arguments.has("--overwrite")) {
    if (has_slurm_job(folder)) discard_slurm_job(folder);
    folder.replace_earlier();
  } else if (used && !arguments.has("--resume") && !arguments.has("--retry-failed")) {
    throw Error(Fault::input, fmt::format("{} holds an earlier run", folder.shown().string()),
                "Add --resume, --retry-failed or --overwrite, or choose another --out.");
  } else if (!used && arguments.has("--retry-failed") && !arguments.has("--resume")) {
    throw Error(Fault::input, fmt::format("{} holds no run to retry", folder.shown().string()), "Check --out.");
  }
}

Exit run_suite(const Arguments& arguments) {
  check_flags(arguments);
  const auto again = read_again(arguments);
  const auto slurm = read_slurm_options(arguments);
  auto baseline = SuiteBaseline::read(arguments);
  const auto file = arguments.all("FILE").front();
  auto plan = suite::read_plan(file, read_overrides(arguments));
  check_plan(plan);
  record::Run run{origin_of(arguments)};
  if (const auto shard = arguments.one("--shard")) run.origin.shard = keep_shard(plan.cases, *shard);
  auto chosen = plan.cases;
  if (arguments.has("--only") && !chosen.empty()) keep_only(chosen, arguments.all("--only"));
  if (arguments.has("--dry-run")) return list_cases(chosen, arguments);

  suite::ResultsFolder folder(arguments.one("--out"), file);
  check_room(folder, plan);
  if (baseline) check_room_for_comparison(folder);
  claim(folder, arguments);
  suite::CaseStore store(folder, plan.cases);
  if (!run.origin.shard) run.origin.shard = store.shard();
  std::vector<std::string> remarks;
  if (has_slurm_job(folder)) collect_slurm_job(store, console_watcher(plan.cases));
  const auto pending = store.pending(chosen, again, remarks);
  // Figures that are known to be stale stay in the record, so it must say so.
  if (!again.changed) run.origin.warnings = std::exchange(remarks, {});
  tell_warnings(std::exchange(remarks, {}));
  const auto execute = [&](std::span<const suite::Planned> cases) {
    if (arguments.one("--executor") == "slurm") return run_on_slurm(cases, store, console_watcher(plan.cases), slurm);
    run_here(cases, store, console_watcher(plan.cases), suite::Rivals::of_one_model);
  };
  execute(pending);
  if (baseline && !interrupted()) baseline->measure_suspects_again(chosen, store, execute);
  run.cases = store.take_cases(remarks);
  if (!run.cases.empty()) folder.require_begun(run.cases);
  if (again.changed) tell_warnings(remarks);
  auto outcome = outcome_of(run, folder, arguments);
  if (baseline && !interrupted() && !run.cases.empty()) baseline->judge(run, arguments, folder, outcome);
  return finish(outcome);
}

}  // namespace

Command suite_command() {
  std::vector<Flag> flags{
      {"FILE", "FILE", "The suite: JSON with comments", Times::once},
      {"--dry-run", "", "List the cases, and run none"},
      {"--only", "FILTER",
       "Run only the cases that match: KEY=VALUE for a setting or label, or a part of an id; may repeat", Times::any},
      {"--shard", "I/N", "Run every N-th model, starting with the I-th"},
      {"--resume", "", "Go on with the run in --out, and measure again what changed"},
      {"--retry-failed", "", "Run again what is not ok in --out"},
      {.name = "--status",
       .placeholder = "NAME",
       .help = "Retry only the cases that ended this way",
       .choices = {record::kStatusNames.begin() + 1, record::kStatusNames.end()},
       .takes_list = true},
      {"--overwrite", "", "Replace the run in --out"},
      {.name = "--executor",
       .placeholder = "NAME",
       .help = "Whether cases run here (the default) or as a job array",
       .group = group::kSlurm,
       .choices = {kExecutors.begin(), kExecutors.end()}},
      {"--tasks", "N", "The most tasks in that array (default one for each model, up to 1000)", Times::at_most_once,
       group::kSlurm},
      {"--sbatch", "FLAG", "A flag for sbatch, as in --sbatch=--partition=cpu; may repeat", Times::any, group::kSlurm}};
  std::ranges::move(SuiteBaseline::flags(), std::back_inserter(flags));
  return {"suite", "Run the cases of a suite file, unattended",
          setting_flags(settings::Use::suite, output_flags(flags)), run_suite};
}

}  // namespace wisdom::cli
