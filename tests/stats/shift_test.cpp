#include "wisdom/stats/shift.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "wisdom/core/json.hpp"
#include "wisdom/stats/many_tests.hpp"
#include "wisdom/stats/student.hpp"

using namespace wisdom;
using Catch::Approx;
using stats::Values;

namespace {

Json scipy_cases(const char* kind) {
  auto cases = read_json("tests/fixtures/statistics.json", Fault::input).at(kind);
  REQUIRE(cases.size() > 20);
  return cases;
}

void check_against(const Json& expected, const stats::Shift& shift) {
  INFO(expected.dump());
  CHECK(shift.p == Approx(expected["p"].get<double>()).epsilon(1e-9));
  CHECK(shift.estimate == Approx(expected["estimate"].get<double>()).margin(1e-12));
  CHECK((shift.interval ? Json{shift.interval->low, shift.interval->high} : Json()) == expected["interval"]);
}

}  // namespace

TEST_CASE("the unpaired test agrees with SciPy, on ties and tiny samples too", "[stats]") {
  for (const auto& one : scipy_cases("unpaired")) {
    check_against(one, stats::unpaired_shift(one["before"].get<Values>(), one["after"].get<Values>(), one["alpha"]));
  }
}

TEST_CASE("the paired test agrees with SciPy, on ties, zeros and tiny samples too", "[stats]") {
  for (const auto& one : scipy_cases("paired"))
    check_against(one, stats::paired_shift(one["differences"].get<Values>(), one["alpha"]));
}

TEST_CASE("values that are all equal show no growth", "[stats]") {
  for (const std::size_t count : {6U, 60U}) {
    CHECK(stats::unpaired_shift(Values(count, 3), Values(count, 3), 0.025).p == 1);
    CHECK(stats::paired_shift(Values(count, 0), 0.025).p == 1);
  }
}

TEST_CASE("Holm's rule multiplies the smallest p most, and keeps the order", "[stats]") {
  CHECK(stats::holm(Values{0.25, 0.0625, 0.75, 0.078125}) == Values{0.5, 0.25, 0.75, 0.25});
  CHECK(stats::holm(Values{0.75, 0.75}) == Values{1, 1});
}

TEST_CASE("Student's tests agree with SciPy, far out in the tail too", "[stats]") {
  for (const auto& one : scipy_cases("student")) {
    CHECK(stats::student_p(one["before"].get<Values>(), one["after"].get<Values>()) ==
          Approx(one["p"].get<double>()).epsilon(1e-9));
  }
  for (const auto& one : scipy_cases("student_paired"))
    CHECK(stats::student_p(one["differences"].get<Values>()) == Approx(one["p"].get<double>()).epsilon(1e-9));
  CHECK(stats::student_p(Values{1, 1}, Values{2, 2}) == 0);
  CHECK(stats::student_p(Values{1, 1}, Values{1, 1}) == 1);
}

TEST_CASE("the rank correlation agrees with SciPy, on ties too", "[stats]") {
  for (const auto& one : scipy_cases("spearman")) {
    CHECK(stats::rank_correlation(one["one"].get<Values>(), one["other"].get<Values>()).value() ==
          Approx(one["correlation"].get<double>()).margin(1e-12));
  }
  CHECK_FALSE(stats::rank_correlation({1, 2, 3}, {4, 4, 4}));
}

TEST_CASE("the cutoff for many tests lets through what SciPy's adjustment does", "[stats]") {
  for (const auto& one : scipy_cases("discoveries")) {
    const auto p_values = one["p"].get<Values>();
    const double cutoff = stats::discovery_cutoff(p_values, 0.025);
    CHECK(std::ranges::count_if(p_values, [&](double p) { return p <= cutoff; }) == one["found"]);
  }
}

TEST_CASE("a test after every sample keeps to its risk, and uses nearly all of it", "[stats]") {
  constexpr int kWalks = 20'000, kFirst = 8;
  constexpr double kRisk = 0.025;
  std::mt19937 random(1);
  std::normal_distribution noise;
  for (const int last : {8, 12, 40, 100}) {
    const double level = kRisk / stats::looks_worth(kFirst, last, kRisk);
    double alarms = 0;
    for (int walk = 0; walk < kWalks; ++walk) {
      double sum = 0;
      double highest = -100;
      for (int count = 1; count <= last; ++count) {
        sum += noise(random);
        if (count >= kFirst) highest = std::max(highest, sum / std::sqrt(count));
      }
      alarms += std::erfc(highest / std::numbers::sqrt2) / 2 <= level ? 1 : 0;
    }
    // Three standard errors are 0.0033.
    CHECK(alarms / kWalks < kRisk + 0.0033);
    CHECK(alarms / kWalks > 0.7 * kRisk);
  }
}
