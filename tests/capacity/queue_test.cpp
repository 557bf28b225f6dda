#include <cmath>
#include <numeric>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "simulation.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using capacity::poisson_arrivals;
using capacity::Traffic;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using test::fixed;
using test::simulate;

namespace {

constexpr std::size_t kMany = 100'000;

/// Each request's time in the queue, in units of a service time of one second.
stats::Values waits(const Traffic& traffic) {
  stats::Values all;
  for (const auto& call : simulate(traffic, fixed(1s))) {
    for (std::size_t member = 0; member < call.requests; ++member)
      all.push_back(std::chrono::duration<double>(call.sent - traffic.due[all.size()]).count());
  }
  return all;
}

double mean(const stats::Values& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double poisson(double expected, int count) {
  return std::exp(count * std::log(expected) - expected - std::lgamma(count + 1));
}

/// Erlang's formula for the share of requests in M/D/1 that wait at most `time`.
double erlang(double load, double time) {
  double sum = 0;
  for (int k = 0; k <= time; ++k)
    sum += std::pow(load * (k - time), k) / std::tgamma(k + 1) * std::exp(-load * (k - time));
  return (1 - load) * sum;
}

/// Crommelin's series for the mean wait in M/D/c.
double crommelin(double rate, int workers) {
  double sum = 0;
  for (int i = 1; i <= 200; ++i) {
    for (int j = i * workers + 1; j <= i * workers + 200; ++j) sum += (j - i * workers) * poisson(i * rate, j) / i;
  }
  return sum / rate;
}

}  // namespace

TEST_CASE("arrivals follow their seed, keep their rate, and have exponential gaps", "[capacity]") {
  CHECK(poisson_arrivals(10, 100, 1) == poisson_arrivals(10, 100, 1));
  CHECK(poisson_arrivals(10, 100, 1) != poisson_arrivals(10, 100, 2));
  const auto due = poisson_arrivals(10, kMany, 1);
  CHECK(due.back() <= 10'000s);
  CHECK(due.back() > 9'999s);
  for (const int tenths : {1, 2, 4}) {
    double longer = 0;
    for (std::size_t at = 1; at < kMany; ++at) longer += due[at] - due[at - 1] > tenths * 100ms ? 1 : 0;
    CHECK_THAT(longer / kMany, WithinAbs(std::exp(-tenths), 0.005));
  }
}

TEST_CASE("every input is asked for equally often, in a shuffled order", "[capacity]") {
  const auto dealt = capacity::deal_inputs(3, 300, 300, 1);
  for (std::size_t input = 0; input < 3; ++input) CHECK(std::ranges::count(dealt, input) == 100);
  CHECK(std::ranges::adjacent_find(dealt) != dealt.end());
  CHECK(std::ranges::max(capacity::deal_inputs(1000, 10, 10, 1)) > 500);
}

TEST_CASE("one worker with a fixed service time gives the waits of M/D/1", "[capacity]") {
  const double load = GENERATE(0.3, 0.7);
  const auto all = waits({.due = poisson_arrivals(load, kMany, 1)});
  CHECK_THAT(mean(all), WithinRel(load / (2 * (1 - load)), 0.04));
  for (const double time : {0.0, 0.5, 1.0, 2.5, 5.0}) {
    const auto shorter = std::ranges::count_if(all, [&](double wait) { return wait <= time; });
    CHECK_THAT(static_cast<double>(shorter) / kMany, WithinAbs(erlang(load, time), 0.007));
  }
}

TEST_CASE("several workers on one queue give the mean wait of M/D/c", "[capacity]") {
  const int workers = GENERATE(2, 4);
  const double rate = 0.7 * workers;
  const auto all = waits({.due = poisson_arrivals(rate, kMany, 1), .workers = static_cast<std::size_t>(workers)});
  CHECK_THAT(mean(all), WithinRel(crommelin(rate, workers), 0.05));
}

TEST_CASE("a batch leaves when it is full or its oldest request has waited long enough", "[capacity]") {
  const Traffic traffic{
      .due = {0ms, 1ms, 2ms, 3ms, 50ms, 54ms, 56ms, 57ms, 58ms, 59ms}, .largest_batch = 3, .max_wait = 5ms};
  std::vector<std::pair<std::size_t, Duration>> sent;
  for (const auto& call : simulate(traffic, fixed(10ms))) sent.emplace_back(call.requests, call.sent);
  CHECK(sent == decltype(sent){{3, 2ms}, {1, 12ms}, {2, 55ms}, {3, 65ms}, {1, 75ms}});
}

TEST_CASE("with workers to spare, batches fill as a Poisson process says", "[capacity]") {
  const auto due = poisson_arrivals(3, kMany / 4, 1);
  // A window of 1 s holds its opener, who waits it out, and 3 others on average, who wait half of it.
  CHECK_THAT(mean(waits({.due = due, .workers = 8, .largest_batch = 99, .max_wait = 1s})), WithinRel(2.5 / 4, 0.02));
  // With no limit on the wait, a member of 5 waits for 2 more on average.
  CHECK_THAT(mean(waits({.due = due, .workers = 8, .largest_batch = 5, .max_wait = 1h})), WithinRel(2.0 / 3, 0.02));
}

TEST_CASE("no call begins after the closing time", "[capacity]") {
  CHECK(simulate({.due = std::vector<Duration>(1000), .closing = 95ms}, fixed(10ms)).size() == 10);
}
