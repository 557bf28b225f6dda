#include <cmath>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "judged.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using record::Case;
using test::said;

namespace {

/// On a machine that takes `usual` times as long as at its best, and up to 50% more from process to process. The
/// model's time grows as that to the power of `slope`. With a `step` of 0, the machine is steady.
Case measured(double usual, double slower, double slope = 1, double step = 0.1) {
  auto result = test::made_up_case();
  result.yardstick_version = 1;
  for (std::size_t at = 0; at < result.processes.size(); ++at) {
    const double machine = usual * (1 + step * static_cast<double>(at));
    result.processes[at].yardstick.assign(4, std::chrono::round<Duration>(250us * machine));
    for (auto& sentence : result.sentences) {
      for (auto& sample : sentence.samples[at])
        sample = std::chrono::round<Duration>(sample * slower * std::pow(machine, slope));
    }
  }
  return result;
}

}  // namespace

TEST_CASE("the yardstick takes the machine's drift out of a stored run's latency", "[compare]") {
  const auto base = measured(1, 1);
  CHECK_THAT(said({base, measured(1, 1.1)}), StartsWith("regression: latency +10%"));
  CHECK_THAT(said({measured(1.3, 1), measured(1, 1.1)}), StartsWith("regression: latency +10%"));
  const auto drifted = test::judged({base, measured(1.3, 1)});
  CHECK(drifted.verdict == compare::Verdict::pass);
  CHECK_THAT(drifted.notes.at(0), ContainsSubstring("moved by +30%"));
}

TEST_CASE("a slower machine is not blamed on a model that feels it more than the yardstick does", "[compare]") {
  for (const double step : {0.0, 0.02}) {
    const auto base = measured(1, 1, 2.5, step);
    CHECK_THAT(said({base, measured(1.3, 1, 2.5, step)}),
               StartsWith("inconclusive") && ContainsSubstring("the yardstick's time moved by +30%"));
    CHECK_THAT(said({base, measured(1.05, 2, 2.5, step)}), StartsWith("regression"));
    // Nor does a faster machine hide a slowdown.
    CHECK_THAT(said({measured(1.3, 1, 2.5, step), measured(1, 1.2, 2.5, step)}), StartsWith("inconclusive"));
  }
}

TEST_CASE("a model that doesn't follow the yardstick is not judged by it", "[compare]") {
  CHECK(said({measured(1.3, 1, 0), measured(1, 1, 0)}) == "pass");
  CHECK_THAT(said({measured(1, 1, 0), measured(1.3, 1.2, 0)}), StartsWith("regression: latency +20%"));
}

TEST_CASE("a baseline without the same yardstick is judged by its latency alone", "[compare]") {
  for (const auto version : {std::optional<int>(), std::optional(2)}) {
    auto base = measured(1, 1);
    base.yardstick_version = version;
    CHECK_THAT(said({base, measured(1, 1.1)}), StartsWith("inconclusive: latency +10%"));
  }
}
