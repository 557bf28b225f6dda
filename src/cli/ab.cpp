#include "wisdom/paired/ab.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "measuring.hpp"
#include "progress.hpp"
#include "run_outcome.hpp"
#include "verdict.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/summary.hpp"
#include "wisdom/paired/turns.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/views/case_view.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::cli {
namespace {

paired::Plan read_pairs_plan(const Arguments& arguments) {
  const auto a = read_settings(arguments);
  auto [b, keys] = paired::vary(a, arguments.all("--vs"));
  std::array sides{a, std::move(b)};
  backends::drop_inapplicable(sides);
  paired::Plan plan{{runner::make_job(sides[0]), runner::make_job(sides[1])}, std::move(keys), read_rules(arguments)};
  paired::require_same_idle(sides[0], sides[1], "ab");
  if (arguments.has("--processes")) plan.pairs = a.processes;
  if (const auto text = arguments.one("--time-limit")) {
    if (plan.pairs) {
      throw Error(Fault::input, "ab cannot obey both --processes and --time-limit",
                  "--processes measures that many pairs, however long they take", "Leave out one of them.");
    }
    const auto limit = parse_duration(*text);
    if (!limit) throw bad_value("--time-limit", *text, "Give a duration such as 90s or 20m.");
    plan.time_limit = *limit;
  }
  return plan;
}

report::Document troubles_of(const record::Case& side) {
  auto document = report::failure_view(side);
  append(document, warnings_view(metrics::summarize(side).warnings));
  if (!document.empty())
    document.insert(document.begin(), report::Heading{fmt::format("Side {}, {}", side.pairing->side, side.id)});
  return document;
}

Exit run_ab(const Arguments& arguments) {
  const auto plan = read_pairs_plan(arguments);
  for (const auto& job : plan.jobs) require_model(job.settings);
  suite::ResultsFolder folder(arguments.one("--out"), subject(plan.jobs[0].settings));
  check_room_for_comparison(folder);
  for (const char* name : {"a", "b"}) folder.files().check_folder(name);
  std::array sides{suite::ResultsFolder(folder.shown() / "a", ""), suite::ResultsFolder(folder.shown() / "b", "")};
  for (auto& side : sides) {
    side.check_room({});
    side.replace_earlier();
  }
  auto observer = console_observer();
  observer.measuring = [&] {
    remove_comparison(folder);
    for (auto& side : sides) side.begin();
  };

  const auto origin = origin_of(arguments);
  const auto commits = paired::commits_of(plan, origin.commit);
  const auto results = run_pairs(plan, observer);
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
  return {"ab", "Measure two sides turn by turn, and tell whether side B is slower",
          setting_flags(
              settings::Use::ab,
              verdict_flags(
                  {{"--vs", "KEY=VALUE", "How side B differs: any flag's name, and its value; may repeat", Times::any},
                   {"--time-limit", "DURATION",
                    "Stop adding pairs after this (default 5m); --processes fixes their number instead"},
                   {"--out", "DIR", "Where a/, b/ and the comparison go (default results/<model>/<time>)"}})),
          run_ab};
}

}  // namespace wisdom::cli
