#include <cmath>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "simulation.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/json.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;
using metrics::Finding;
using test::explored;
using test::fixed;

namespace {

Duration time_taken(const record::CapacityCase& capacity_case) {
  auto total = *capacity_case.capacity.alone.back().answered + *capacity_case.capacity.saturated.back().answered;
  for (const auto& trial : capacity_case.capacity.trials) total += *trial.calls.back().answered;
  return total;
}

}  // namespace

TEST_CASE("the search brackets the rate at which M/D/1 reaches the objective, in about a minute", "[capacity]") {
  // By Erlang's formula, 95% wait at most 4 service times at a load of 0.694.
  constexpr double kTrueRate = 69.4;
  stats::Values held;
  int outside = 0;
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    const auto capacity_case = explored({.objective = {95, 50ms}, .seed = seed}, fixed(10ms));
    const auto summary = metrics::summarize(capacity_case);
    CHECK_THAT(*summary.ceiling, WithinRel(100, 1e-9));
    CHECK(summary.not_held > summary.held);
    CHECK(*summary.not_held < *summary.held * 1.06);
    CHECK(time_taken(capacity_case) < 70s);
    held.push_back(*summary.held);
    outside += summary.at_least > kTrueRate || summary.at_most < kTrueRate ? 1 : 0;
  }
  CHECK_THAT(stats::median(held), WithinRel(kTrueRate, 0.05));
  CHECK(outside <= 4);
}

TEST_CASE("under a generous objective, no rate holds that the workers cannot sustain", "[capacity]") {
  const auto workers = GENERATE(std::size_t{1}, std::size_t{3});
  const double ceiling = 100.0 * static_cast<double>(workers);
  const auto searched = metrics::summarize(explored({.objective = {95, 60s}}, fixed(10ms), workers));
  CHECK(searched.held > 0.85 * ceiling);
  CHECK(searched.held < ceiling);

  const auto summary = metrics::summarize(
      explored({.objective = {95, 60s}, .rates = {0.99 * ceiling, 1.02 * ceiling}}, fixed(10ms), workers));
  CHECK(summary.trials.at(0).finding == Finding::too_short);
  CHECK(summary.trials.at(1).at_objective < 1e9);
  CHECK(summary.trials.at(1).finding == Finding::overloaded);
  CHECK(!summary.held);
}

TEST_CASE("workers that slowed down since their ceiling was measured count as overloaded", "[capacity]") {
  auto capacity_case = explored({.objective = {95, 60s}, .rates = {80}}, fixed(13ms));
  capacity_case.capacity.saturated = explored({.objective = {95, 1ms}}, fixed(10ms)).capacity.saturated;
  CHECK(metrics::summarize(capacity_case).trials.at(0).finding == Finding::overloaded);
}

TEST_CASE("batches raise the ceiling, and the rate that holds", "[capacity]") {
  const auto service = [](std::size_t requests) -> Duration { return 9ms + 1ms * requests; };
  const auto summary = metrics::summarize(explored({.objective = {95, 100ms}}, service, 1, 11));
  CHECK_THAT(*summary.ceiling, WithinRel(11 / 0.020, 1e-9));
  CHECK(summary.held > 400);
  CHECK(summary.trials.back().batch > 5);
}

TEST_CASE("an objective that an idle worker misses is not searched", "[capacity]") {
  const auto slow = metrics::summarize(explored({.objective = {95, 9ms}}, fixed(10ms)));
  CHECK(slow.trials.empty());
  CHECK(slow.idle_latency == 10e6);
  const auto waiting = metrics::summarize(explored({.objective = {95, 25ms}, .max_wait = 20ms}, fixed(10ms), 1, 4));
  CHECK(waiting.trials.empty());
  CHECK(waiting.idle_latency == 30e6);
}

TEST_CASE("an objective that only a trickle holds doesn't make the search endless", "[capacity]") {
  const auto capacity_case = explored({.objective = {95, 10'001us}}, fixed(10ms));
  CHECK(!metrics::summarize(capacity_case).at_least);
  CHECK(time_taken(capacity_case) < 70s);
}

TEST_CASE("a trial has enough requests for its objective, and shows no percentile that it cannot support",
          "[capacity]") {
  for (const auto& [percentile, fewest] : {std::pair{90.0, 36U}, {95.0, 72U}, {99.0, 368U}})
    CHECK(capacity::fewest_requests({percentile}) == fewest);
  CHECK(metrics::summarize(explored({.objective = {99, 1s}, .rates = {1}}, fixed(10ms))).trials.at(0).requests == 1000);
  const auto trial = metrics::summarize(explored({.objective = {95, 1s}, .rates = {1}}, fixed(10ms))).trials.at(0);
  CHECK(trial.p95);
  CHECK(!trial.p99);
}

TEST_CASE("overload ends soon after the last request was due, and the rest count as missed", "[capacity]") {
  const auto capacity_case = explored({.objective = {95, 200ms}, .rates = {1e6}}, fixed(10ms));
  CHECK(capacity_case.capacity.trials.at(0).calls.back().answered < 1100ms);
  const auto trial = metrics::summarize(capacity_case).trials.at(0);
  CHECK(trial.requests == capacity::kMostRequests);
  CHECK(trial.unanswered > 19'800);
  CHECK(trial.missed_share > 0.99);
  CHECK(!trial.median);
}

TEST_CASE("lateness, round trips and too many threads draw warnings", "[capacity]") {
  auto capacity_case = explored({.objective = {95, 1s}, .rates = {10}}, fixed(10ms), 2);
  CHECK(metrics::summarize(capacity_case).warnings.empty());
  capacity_case.result.settings.threads = 2;
  for (auto& call : capacity_case.capacity.trials.at(0).calls) {
    call.sent += 3ms;
    *call.answered += 5ms;
  }
  const auto warnings = metrics::summarize(capacity_case).warnings;
  REQUIRE(warnings.size() == 3);
  CHECK_THAT(warnings[0], ContainsSubstring("2 workers × 2 threads shared 2 cores"));
  CHECK_THAT(warnings[1], ContainsSubstring("2.00 ms of a service time of 12.0 ms"));
  CHECK_THAT(warnings[2], ContainsSubstring("3.00 ms late"));
}

TEST_CASE("a record whose calls don't fit its requests is refused", "[capacity]") {
  const Json whole = explored({.objective = {95, 1s}, .rates = {10}}, fixed(10ms));
  CHECK(Json(whole.get<record::CapacityCase>()) == whole);
  const auto [place, value] = GENERATE(table<std::string, Json>({{"/trials/0/calls/0/requests", 999},
                                                                 {"/trials/0/calls/0/worker", 1},
                                                                 {"/trials/0/calls/0/model_ns", nullptr},
                                                                 {"/trials/0/rate", 0},
                                                                 {"/alone/0/answered_ns", 0},
                                                                 {"/objective/percentile", 100},
                                                                 {"/replicas", Json::array()}}));
  auto broken = whole;
  broken["capacity"][Json::json_pointer(place)] = value;
  CHECK_THROWS_AS(broken.get<record::CapacityCase>(), std::invalid_argument);
}

TEST_CASE("a rate is sure to hold where a higher one is", "[capacity]") {
  const auto finding_at_5 = [](std::vector<double> rates) {
    const capacity::Plan plan{.objective = {95, 500ms}, .rates = std::move(rates), .duration = 10s, .min_requests = 72};
    return metrics::summarize(explored(plan, fixed(10ms))).trials.front();
  };
  CHECK(finding_at_5({5}).unsure);
  CHECK_FALSE(finding_at_5({5, 30}).unsure);
}
