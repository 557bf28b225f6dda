#include "wisdom/paired/ab.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "measuring.hpp"
#include "verdict.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/protocol/backend.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/summary.hpp"
#include "wisdom/report/case_view.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::cli {
namespace {

paired::Plan read_plan(const Arguments& arguments) {
  const auto a = read_settings(arguments);
  auto [b, keys] = paired::vary(a, arguments.all("--vs"));
  std::array sides{a, std::move(b)};
  protocol::share_out(sides);
  paired::Plan plan{{runner::make_job(sides[0]), runner::make_job(sides[1])}, std::move(keys), read_rules(arguments)};
  if (a.retries) throw Error(Fault::input, "ab makes no retries", "Leave out --retries.");
  if (a.profile) throw Error(Fault::input, "ab makes no profile", "Leave out --profile, or use it with run.");
  if (sides[0].idle != sides[1].idle) {
    throw Error(Fault::input, "ab cannot vary --idle", "each side would also wait through the other's pauses",
                "Give run a list, as in --idle 1ms,500ms.");
  }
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

void tell_troubles(const record::Case& side) {
  auto document = report::failure_view(side);
  for (const auto& warning : summarize(side).warnings)
    document.emplace_back(report::Paragraph{"warning: " + warning, report::Tone::warning});
  if (document.empty()) return;
  document.insert(document.begin(), report::Heading{fmt::format("Side {}, {}", side.pairing->side, side.id)});
  tell(document);
}

Exit run(const Arguments& arguments) {
  const auto plan = read_plan(arguments);
  for (const auto& job : plan.jobs) require_model(job.settings);
  const suite::ResultsFolder folder(arguments.one("--out"), subject(plan.jobs[0].settings));
  const std::array sides{suite::ResultsFolder(folder.path() / "a", ""), suite::ResultsFolder(folder.path() / "b", "")};
  remove_comparison(folder.path());
  for (const auto& side : sides) side.clear();

  const auto origin = origin_of(arguments);
  auto results = run_pairs(plan, console_observer());
  std::vector<record::Run> runs;
  runs.reserve(results.size());
  for (auto& result : results) {
    tell_troubles(result);
    runs.push_back({origin, {std::move(result)}});
  }
  const auto comparison = [&] { return compare_runs(std::span(runs).first(1), runs.back(), plan.rules); };
  try {
    for (std::size_t side = 0; side < runs.size(); ++side) runs[side] = save(runs[side], sides[side].path());
  } catch (const Error&) {
    // So that a full disk doesn't take the verdict with it.
    if (!interrupted()) std::ignore = deliver(comparison(), arguments, std::nullopt);
    throw;
  }
  // Half a comparison is no verdict.
  throw_if_interrupted();
  const auto code = deliver(comparison(), arguments, folder.shown());
  return runs.front().cases.front().failure ? worse(code, Exit::case_failed) : code;
}

}  // namespace

Command ab_command() {
  return {"ab", "Measure two sides turn by turn, and tell whether side B is slower",
          setting_flags(verdict_flags(
              {{"--vs", "KEY=VALUE", "How side B differs: any flag's name, and its value; may repeat", Times::any},
               {"--time-limit", "DURATION",
                "Stop adding pairs after this (default 5m); --processes fixes their number instead"},
               {"--out", "DIR", "Where a/, b/ and the comparison go (default results/<model>/<time>)"}})),
          run};
}

}  // namespace wisdom::cli
