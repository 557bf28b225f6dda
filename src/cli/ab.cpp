#include "wisdom/paired/ab.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "console.hpp"
#include "measuring.hpp"
#include "pairs.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "verdict.hpp"
#include "wisdom/analysis/case_names.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/summary.hpp"
#include "wisdom/paired/checkout.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/views/case_view.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::cli {
namespace {

/// Side A at another commit.
struct Base {
  system::Repository repository{"."};
  system::Commit commit;
  paired::Checkout checkout;

  Base(const std::string& ref, const runner::Job& job, const std::optional<std::string>& setup)
      : commit(repository.commit_named(ref)), checkout(repository, commit, job, setup) {}

  void review(std::array<record::Case, 2>& results, const compare::Rules& rules) const {
    auto& [a, b] = results;
    if (const auto edited = repository.changed_files("HEAD", {}); !edited.empty()) {
      b.warnings.push_back(
          fmt::format("The working tree has uncommitted edits in {}, such as {}, and they were measured too.",
                      counted(edited.size(), "file"), edited.front().string()));
    }
    const auto warned = a.warnings.size() + b.warnings.size();
    checkout.review(a);
    checkout.review_other(b);
    if (a.failure || b.failure || warned < a.warnings.size() + b.warnings.size() || !b.pairing->vs.empty()) return;
    const std::array<const record::Case*, 1> baseline{&a};
    if (checkout.ran_nothing_of_its_own() && compare_cases(baseline, b, rules).verdict != compare::Verdict::regression)
      a.warnings.emplace_back(paired::kSameFiles);
  }
};

report::Document troubles_of(const record::Case& side) {
  auto document = report::failure_view(side);
  append(document, warnings_view(metrics::summarize(side).warnings));
  if (!document.empty())
    document.insert(document.begin(),
                    report::Heading{fmt::format("The {} side, {}", side.pairing->side == "a" ? "base" : "new",
                                                analysis::CaseNames({side.id})(side.id))});
  return document;
}

Exit run_ab(const Arguments& arguments) {
  auto plan = read_pairs_plan(arguments);
  const auto ref = arguments.one("--base-ref");
  if (!ref && arguments.has("--setup"))
    throw Error(Fault::input, "--setup is for a worktree", "Name its commit with --base-ref.");
  if (ref) {
    require_own_files(plan.jobs[0].settings, "--base-ref");
    std::ignore = system::Repository(".").commit_named(*ref);
  }
  for (const auto& job : std::span(plan.jobs).subspan(ref ? 1 : 0)) require_model(job.settings);
  suite::ResultsFolder folder(arguments.one("--out"), subject(plan.jobs[0].settings));
  check_room_for_comparison(folder);
  SideFolders folders(folder);
  auto& sides = folders.sides;
  std::optional<Base> base;
  if (ref) {
    show_activity("setting up " + printable(*ref));
    plan.jobs[0] = base.emplace(*ref, plan.jobs[0], arguments.one("--setup")).checkout.job();
  }
  auto observer = console_observer();
  observer.measuring = [&] {
    remove_comparison(folder);
    for (auto& side : sides) side.begin();
  };

  const auto origin = origin_of(arguments);
  const auto commits =
      base ? std::array{std::optional(base->commit.hash), origin.commit} : paired::commits_of(plan, origin.commit);
  auto results = run_pairs(plan, observer);
  if (base) base->review(results, plan.rules);
  base.reset();
  if (std::ranges::all_of(results, suite::was_measured)) observer.measuring();
  for (auto& side : sides) side.require_begun(results);
  remove_comparison(folder);
  std::vector<record::Run> runs;
  for (std::size_t side = 0; side < results.size(); ++side)
    runs.emplace_back(record::Run{origin, {as_stored(results[side])}}).origin.commit = commits[side];

  const auto comparison = compare_runs(std::span(runs).first(1), runs.back(), plan.rules);
  // Half a comparison is no verdict.
  auto outcome = interrupted() ? Outcome() : outcome_of(comparison, arguments, &folder);
  for (const auto& run : runs) append(outcome.troubles, troubles_of(run.cases.front()));
  if (runs.front().cases.front().failure) outcome.code = worse(outcome.code, Exit::case_failed);
  outcome.save = [&, save_comparison = outcome.save] {
    for (std::size_t side = 0; side < runs.size(); ++side) save_run(runs[side], sides[side]);
    return save_comparison();
  };
  const auto code = finish(outcome);
  throw_if_interrupted();
  return code;
}

}  // namespace

Command ab_command() {
  return {"ab", "Measure two versions in turns, and tell whether B is slower",
          setting_flags(
              settings::Use::ab,
              verdict_flags(
                  {{.name = "--vs",
                    .placeholder = "KEY=VALUE",
                    .help = "How side B differs: a flag's name and its value, as in threads=2; may repeat",
                    .times = Times::any,
                    .keys = workload_keys(settings::Use::ab)},
                   {"--base-ref", "REF", "Side A is this commit, in a temporary worktree, and side B the working tree"},
                   setup_flag(),
                   {"--time-limit", "DURATION",
                    "Stop adding pairs after this (default 5m); --processes fixes their number instead"},
                   out_flag("Where a/, b/ and the comparison go (default results/<model>/<time>)")})),
          run_ab};
}

}  // namespace wisdom::cli
