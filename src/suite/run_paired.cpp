#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "attempt.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/paired/turns.hpp"

namespace wisdom::suite {
namespace {

/// Enough for a paired test to name a winner.
constexpr int kRoundsByDefault = 10;
/// The least lead for which a report names one.
constexpr double kResolution = 0.02;

}  // namespace

void check_paired(std::span<const Planned> cases) {
  if (cases.size() < 2) {
    throw Error(Fault::input, "--paired needs several cases",
                "Repeat --model, or give a list as in --precision fp32,int8.");
  }
  const auto& first = cases.front().job.settings;
  for (const auto& planned : cases) {
    const auto& settings = planned.job.settings;
    paired::require_same_idle(first, settings, "--paired");
    if (settings.retries.value_or(0) > 0)
      throw Error(Fault::input, "--paired cannot retry a case", "the others would have ended", "Leave out --retries.");
    if ((settings.cache == "all-cold") != (first.cache == "all-cold")) {
      throw Error(Fault::input, "--paired cannot mix --cache all-cold with other caches",
                  "it would evict the others' libraries too", "Leave out --paired.");
    }
  }
}

void run_paired(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher) {
  const auto& shared = cases.front().job.settings;
  const int rounds = shared.given.contains("processes") ? shared.processes : kRoundsByDefault;
  const auto id = paired::fresh_id();
  Execution execution(cases, store, watcher);
  std::deque<Attempt> attempts;
  std::deque<runner::Measurement> measurements;
  std::vector<runner::Measurement*> sides;
  for (const auto& planned : cases) {
    auto job = planned.job;
    job.settings.processes = rounds;
    auto& side = *sides.emplace_back(&measurements.emplace_back(std::move(job)));
    const auto& attempt = attempts.emplace_back(planned, execution);
    side.result().paired_run = id;
    paired::take_turn(side, [&] { side.get_files(attempt.observer()); });
  }

  const auto is_alive = [](runner::Measurement* side) { return !side->result().failure; };
  paired::Turns turns(sides, metrics::calls_needed(shared.budget) / static_cast<std::size_t>(rounds) + 1, kResolution);
  const auto start = awake_now();
  for (int round = 1; round <= rounds && std::ranges::any_of(sides, is_alive); ++round) {
    watcher.activity({.elapsed = awake_now() - start, .share = (round - 1.0) / rounds}, counted(cases.size(), "case"),
                     fmt::format("round {} of {}", round, rounds));
    turns.run_round([&] {
      if (std::ranges::any_of(sides, is_alive)) store.folder().begin();
    });
    for (const auto& planned : cases) execution.count_process(planned.job.id, rounds);
  }
  for (std::size_t at = 0; at < cases.size(); ++at)
    execution.keep(attempts[at].completed(finish_and_profile(measurements[at], attempts[at].observer())), true);
}

}  // namespace wisdom::suite
