#include "wisdom/bisect/search.hpp"

#include <cmath>
#include <random>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

using namespace wisdom;
using bisect::Trial;

namespace {

/// 64 commits, of which some add a share of time. Each pair is off by normal noise.
struct Simulation {
  std::map<std::size_t, double> added;
  std::set<std::size_t> broken;
  double noise = 0.02;
  std::optional<std::size_t> misleading;  ///< In its step it looks as slow as the bad end.
  std::size_t pairs = 0;

  compare::Bisection run(unsigned seed) {
    std::mt19937 random(seed);
    const auto sample = [&](const Trial& trial, const bisect::IsEnough& is_enough) {
      const auto to = trial.kind == Trial::Kind::step && trial.to == misleading ? 63 : trial.to;
      double truth = 0;
      for (const auto& [at, share] : added) truth += at > trial.from && at <= to ? std::log1p(share) : 0;
      stats::Values ratios;
      while (std::ssize(ratios) < bisect::kFirstLook || (std::ssize(ratios) < bisect::kLastLook && !is_enough(ratios)))
        ratios.push_back(std::normal_distribution(truth, noise)(random));
      pairs += ratios.size();
      return ratios;
    };
    compare::Bisection bisection{.commits = std::vector<system::Commit>(64)};
    bisect::search(bisection, sample({.to = 63}, [](const auto& ratios) { return ratios.size() == 12; }),
                   [&](const Trial& trial, const auto& is_enough) -> std::variant<stats::Values, std::string> {
                     if (broken.contains(trial.to)) return "broken";
                     return sample(trial, is_enough);
                   });
    return bisection;
  }
};

using Spans = std::vector<std::pair<std::size_t, std::size_t>>;

Spans steps_of(const compare::Bisection& bisection) {
  Spans spans;
  for (const auto& step : bisection.steps) spans.emplace_back(step.from, step.to);
  return spans;
}

}  // namespace

TEST_CASE("the one slow commit is named wherever it lies, with its change against its parent", "[bisect]") {
  for (std::size_t slow = 1; slow < 64; ++slow) {
    const auto found = Simulation{.added = {{slow, 0.1}}}.run(static_cast<unsigned>(slow));
    REQUIRE(found.culprit() == &found.commits[slow]);
    CHECK_THAT(found.steps.front().change, Catch::Matchers::WithinAbs(0.1, 0.025));
  }
}

TEST_CASE("noise as large as the change takes more pairs, and names no wrong commit", "[bisect]") {
  Simulation quiet{.added = {{37, 0.1}}};
  Simulation noisy{.added = {{37, 0.1}}, .noise = 0.08};
  int named = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    quiet.run(seed);
    const auto found = noisy.run(seed);
    CHECK((found.culprit() == nullptr || found.culprit() == &found.commits[37]));
    named += found.culprit() != nullptr ? 1 : 0;
  }
  CHECK(named >= 16);
  CHECK(noisy.pairs > 2 * quiet.pairs);
}

TEST_CASE("a wrong turn is found out by the confirmation, and mended", "[bisect]") {
  CHECK(steps_of(Simulation{.added = {{50, 0.1}}, .misleading = 31}.run(1)) == Spans{{49, 50}});
}

TEST_CASE("broken commits are skipped, and a slowdown among them gives their range", "[bisect]") {
  const auto beside = Simulation{.added = {{40, 0.1}}, .broken = {30, 31, 32}}.run(1);
  CHECK(steps_of(beside) == Spans{{39, 40}});
  CHECK(beside.skipped.contains(31));
  const auto among = Simulation{.added = {{GENERATE(30U, 31U, 33U), 0.1}}, .broken = {30, 31, 32}}.run(1);
  CHECK(steps_of(among) == Spans{{29, 33}});
  CHECK(among.culprit() == nullptr);
}

TEST_CASE("a slowdown in several steps names each, and no one commit", "[bisect]") {
  const auto found = Simulation{.added = {{20, 0.1}, {45, 0.1}}}.run(GENERATE(1U, 2U, 3U));
  CHECK(steps_of(found) == Spans{{19, 20}, {44, 45}});
  CHECK(found.culprit() == nullptr);
}

TEST_CASE("a slowdown to which every commit adds a little is blamed on none", "[bisect]") {
  Simulation creeping;
  for (std::size_t at = 1; at < 64; ++at) creeping.added[at] = 0.003;
  const auto found = creeping.run(GENERATE(1U, 2U, 3U));
  CHECK(found.culprit() == nullptr);
  CHECK(found.steps.back().to - found.steps.front().from >= 40);
}
