#include "wisdom/stats/change_points.hpp"

#include <random>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

using namespace wisdom;

namespace {

stats::Values normal_series(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  stats::Values values(count);
  for (auto& value : values) value = std::normal_distribution()(random);
  return values;
}

}  // namespace

TEST_CASE("the usual noise of normal values is their deviation", "[stats]") {
  CHECK_THAT(stats::usual_noise(normal_series(20'000, 1)), Catch::Matchers::WithinAbs(1, 0.03));
}

TEST_CASE("a series with one level seldom gets a step or a slope, however long it is", "[stats]") {
  for (const std::size_t count : {6, 12, 60, 200}) {
    int alarms = 0;
    for (unsigned seed = 0; seed < 1000; ++seed) {
      const auto course = stats::find_course(normal_series(count, seed), 0.02, 0.01);
      alarms += !course.steps.empty() || course.slope_from ? 1 : 0;
    }
    INFO(count);
    CHECK(alarms <= 30);
  }
}

TEST_CASE("a step of 3.5 deviations in the last 5 of 60 values is found near its place", "[stats]") {
  int found = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    auto values = normal_series(60, seed);
    for (auto& value : std::span(values).last(5)) value += 3.5;
    const auto steps = stats::find_course(values, 0.025 / 30, 0.01).steps;
    found += steps.size() == 1 && steps.front() >= 54 && steps.front() <= 56 ? 1 : 0;
  }
  CHECK(found >= 450);
}

TEST_CASE("values without noise give their exact levels", "[stats]") {
  const stats::Values values{1, 1, 1, 1, 2, 2, 2, 5, 5, 5};
  CHECK(stats::find_course(values, 0.01, 0.001).fitted == values);
  CHECK(stats::find_course({7}, 0.01, 0.001).fitted == stats::Values{7});
}
