#include <cmath>
#include <random>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "judged.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using compare::Verdict;
using record::Case;
using test::judged;
using test::said;

namespace {

/// 12 inputs that take 9 ms, or so many times that as `factor` says for a process, an input and a pass.
Case timed(int processes, int passes, const std::function<double(int, int, int)>& factor) {
  auto result = test::made_up_case(processes);
  result.sentences.clear();
  for (int input = 0; input < 12; ++input) {
    auto& sentence = result.sentences.emplace_back(record::Sentence{.text = "input " + std::to_string(input)});
    for (int process = 0; process < processes; ++process) {
      auto& samples = sentence.samples.emplace_back();
      for (int pass = 0; pass < passes; ++pass)
        samples.push_back(std::chrono::round<Duration>((9ms + 10us * process) * factor(process, input, pass)));
    }
  }
  return result;
}

double unchanged(int /*process*/, int /*input*/, int /*pass*/) { return 1; }

std::vector<Case> as_pairs(Case a, Case b, int looks = 8) {
  a.pairing = b.pairing = {.id = "one", .side = "a", .looks = looks, .by_call = true};
  b.pairing->side = "b";
  return {std::move(a), std::move(b)};
}

/// Each process's latency and load vary by that share, each by itself.
Case with_noise(double share, double slower, std::mt19937& random) {
  auto result = test::made_up_case();
  std::lognormal_distribution noise(0.0, share);
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    const double latency = slower * noise(random);
    for (auto& sentence : result.sentences) sentence.samples[process] = {std::chrono::round<Duration>(10ms * latency)};
    for (const double load = noise(random); auto& [stage, time] : result.processes[process].stages)
      time = std::chrono::round<Duration>(time * load);
  }
  return result;
}

}  // namespace

TEST_CASE("pairs are judged call by call, so that a slowdown of 5 inputs in 12 shows through any drift", "[compare]") {
  const auto drift = [](int process, int input, int pass) { return 1 + (process + 3 * input + 5 * pass) % 7 / 7.0; };
  const auto slower = [&](int process, int input, int pass) {
    // A stall of one call in each process must not count.
    return drift(process, input, pass) * (input < 5 ? 1.1 : 1) * (pass == input && process == 0 ? 3 : 1);
  };
  const auto sides = as_pairs(timed(12, 4, drift), timed(12, 4, slower));
  const auto latency = judged(sides, {.thresholds = {"latency=1%"}}).changes.at(0);
  CHECK(latency.verdict == Verdict::regression);
  CHECK(latency.estimate == Approx(std::pow(1.1, 5.0 / 12) - 1));
}

TEST_CASE("a sequential test passes as soon as it has an interval, but not what may be a regression", "[compare]") {
  const auto base = timed(9, 2, unchanged);
  CHECK(said(as_pairs(base, base)) == "pass");
  CHECK_THAT(said(as_pairs(base, test::with_latency_times(1.08, base))), StartsWith("inconclusive: too few"));
}

TEST_CASE("a change of the size that a verdict says it would catch is caught about 4 times in 5", "[compare]") {
  std::mt19937 random(1);
  stats::Values claims;
  for (int trial = 0; trial < 50; ++trial)
    claims.push_back(*judged({with_noise(0.1, 1, random), with_noise(0.1, 1, random)}).changes.at(0).detectable);
  int caught = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto later = with_noise(0.1, 1 + stats::median(claims), random);
    caught += judged({with_noise(0.1, 1, random), later}).verdict == Verdict::regression ? 1 : 0;
  }
  CHECK(caught > 140);
  CHECK(caught < 180);
}

TEST_CASE("an inconclusive verdict says how long a clear one would take", "[compare]") {
  auto few = test::made_up_case(2);
  few.elapsed = 20s;
  CHECK_THAT(said({few, few}), ContainsSubstring("5 on each side, in about 2 min"));
}

TEST_CASE("a slow tail is a regression, unless the threshold for latency allows it", "[compare]") {
  const auto base = timed(6, 10, unchanged);
  const auto tail = timed(6, 10, [](int, int input, int pass) { return (12 * pass + input) % 17 == 0 ? 20 : 1; });
  const auto comparison = judged({base, tail});
  CHECK(comparison.changes.at(0).verdict == Verdict::pass);
  REQUIRE(comparison.reasons.size() == 2);
  // 8 of 120 calls take 20 times as long.
  CHECK_THAT(comparison.reasons[0], StartsWith("mean +127%"));
  CHECK_THAT(comparison.reasons[1], StartsWith("p95 +1900%"));
  CHECK(said({base, tail}, {.thresholds = {"latency=2000%"}}) == "pass");
  CHECK(said({base, tail}, {.thresholds = {"mean=200%", "p95=2000%"}}) == "pass");
  CHECK(said({base, timed(6, 10, [](int, int, int pass) { return pass == 0 ? 1.4 : 1; })}) == "pass");
}

TEST_CASE("a tail that the samples cannot settle passes, with a note", "[compare]") {
  const auto rare = timed(6, 2, [](int process, int input, int) { return process < 3 && input == 0 ? 50 : 1; });
  const auto comparison = judged({timed(6, 2, unchanged), rare}, {.thresholds = {"latency=45%"}});
  CHECK(comparison.verdict == Verdict::pass);
  CHECK_THAT(comparison.notes.at(0), StartsWith("mean went from 9.0"));
  CHECK(comparison.unsettled == metrics::Metrics{metrics::find_metric("mean")});
}

TEST_CASE("a slow first inference is a regression, unless the threshold for load allows it", "[compare]") {
  const auto base = test::made_up_case();
  const auto slow = test::with_more_time_in(protocol::Stage::first_inference, 1s);
  CHECK_THAT(said({base, slow}),
             StartsWith("regression: first_answer +177%: 564 ms → 1.56 s; it grew most in first inference"));
  CHECK(said({base, slow}, {.thresholds = {"load=200%"}}) == "pass");
  CHECK(judged({base, test::with_more_time_in(protocol::Stage::checkpoint, 1s)}).reasons.size() == 1);
}

TEST_CASE("one input that slowed gets a note, and inputs that slowed together get none", "[compare]") {
  const auto base = timed(6, 2, unchanged);
  const auto comparison = judged({base, timed(6, 2, [](int, int input, int) { return input == 11 ? 1.6 : 1; })});
  CHECK(comparison.verdict == Verdict::pass);
  REQUIRE_FALSE(comparison.notes.empty());
  CHECK_THAT(comparison.notes.back(), StartsWith("\"input 11\" slowed by 60%"));
  CHECK(judged({base, test::with_latency_times(1.6, base)}).notes.empty());
}

TEST_CASE("a noisy suite of 40 cases is quiet, and still sees one that is twice as slow", "[compare]") {
  std::mt19937 random(1);
  const auto suite = [&](double first_slower) {
    record::Run run;
    for (int number = 0; number < 40; ++number)
      run.cases.emplace_back(with_noise(0.15, number == 0 ? first_slower : 1, random)).id = std::to_string(number);
    return run;
  };
  int alarms = 0;
  int caught = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const std::vector baseline{suite(1)};
    alarms += compare::compare_runs(baseline, suite(1), {}).verdict == Verdict::regression ? 1 : 0;
    const auto worst = compare::compare_runs(baseline, suite(2), {}).cases.at(0);
    caught += worst.id == "0" && worst.verdict == Verdict::regression ? 1 : 0;
  }
  CHECK(alarms <= 3);
  CHECK(caught >= 57);
}

TEST_CASE("calls that took turns are not held against calls that did not", "[compare]") {
  auto in_turns = test::with_latency_times(1.5);
  in_turns.paired_run = "one";
  CHECK_THAT(said({test::made_up_case(), in_turns}), StartsWith("inconclusive: only one side was run with --paired"));
}
