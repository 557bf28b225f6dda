#include "wisdom/stats/shift.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "wisdom/core/json.hpp"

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
