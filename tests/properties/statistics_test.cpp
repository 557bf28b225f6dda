#include <algorithm>
#include <cmath>
#include <functional>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "dice.hpp"
#include "wisdom/stats/many_tests.hpp"
#include "wisdom/stats/shift.hpp"

namespace wisdom::stats {
namespace {

constexpr double kAlpha = 0.05;

/// Whole numbers, so that sums are exact; half of the time with many ties.
Values some_values(test::Dice& dice, std::size_t most) {
  const int largest = dice.toss() ? 5 : 1'000'000;
  return dice.list(dice.between<std::size_t>(1, most), [&] { return static_cast<double>(dice.between(1, largest)); });
}

Values plus(Values values, double more) {
  for (auto& value : values) value += more;
  return values;
}

}  // namespace

TEST_CASE("a median halves any values, lies in its interval, and ignores their order", "[properties]") {
  test::Dice dice(GENERATE(range(0U, 200U)));
  auto values = some_values(dice, 60);
  const auto found = *estimate(values);
  CHECK(2 * std::ranges::count_if(values, [&](double value) { return value < found.median; }) <= std::ssize(values));
  CHECK(2 * std::ranges::count_if(values, [&](double value) { return value > found.median; }) <= std::ssize(values));
  REQUIRE(found.interval.has_value() == (values.size() >= kFewestForInterval));
  std::ranges::sort(values, std::greater());
  CHECK(median(values) == found.median);
  if (!found.interval) return;
  CHECK(found.interval->low <= found.median);
  CHECK(found.median <= found.interval->high);
  CHECK(estimate(plus(values, 7))->interval->low == found.interval->low + 7);
}

TEST_CASE("percentiles ascend, and neither they nor a geometric mean leave the values' range", "[properties]") {
  test::Dice dice(GENERATE(range(0U, 50U)));
  const auto values = some_values(dice, 500);
  const auto [least, most] = std::ranges::minmax(values);
  for (double below = least; const double share : {0.5, 0.9, 0.95, 0.99}) {
    const double value = percentile(values, share).value_or(most);
    CHECK(std::clamp(value, below, most) == value);
    below = value;
  }
  const double mean = geometric_mean(values);
  CHECK(std::clamp(mean, least * (1 - 1e-12), most * (1 + 1e-12)) == mean);
}

TEST_CASE("slowing one side moves a shift by as much, and never weakens its evidence", "[properties]") {
  test::Dice dice(GENERATE(range(0U, 40U)));
  const auto before = some_values(dice, 8);
  const auto after = some_values(dice, dice.toss() ? 8 : 80);
  const auto shift = unpaired_shift(before, after, kAlpha);
  const auto slower = unpaired_shift(before, plus(after, 2e6), kAlpha);
  CHECK(slower.estimate == shift.estimate + 2e6);
  CHECK(slower.p <= shift.p + 1e-12);
  CHECK(std::clamp(shift.p, 0.0, 1.0) == shift.p);
  CHECK(unpaired_shift(after, before, kAlpha).estimate == -shift.estimate);
  if (shift.interval) CHECK(std::clamp(shift.estimate, shift.interval->low, shift.interval->high) == shift.estimate);
}

TEST_CASE("paired differences and their opposites never both show growth", "[properties]") {
  test::Dice dice(GENERATE(range(0U, 60U)));
  auto differences = some_values(dice, 50);
  differences = plus(differences, -dice.one_of(differences));
  const auto shift = paired_shift(differences, kAlpha);
  for (auto& value : differences) value = -value;
  const auto opposite = paired_shift(differences, kAlpha);
  CHECK(opposite.estimate == -shift.estimate);
  CHECK(shift.p + opposite.p >= 1 - 1e-12);
}

TEST_CASE("Holm's adjustment keeps the order, between each p and Bonferroni's", "[properties]") {
  test::Dice dice(GENERATE(range(0U, 100U)));
  const auto raw = dice.list(dice.few(1), [&] { return std::pow(dice.share(), 3); });
  const auto adjusted = holm(raw);
  for (std::size_t one = 0; one < raw.size(); ++one) {
    CHECK(adjusted[one] >= raw[one]);
    CHECK(adjusted[one] <= std::min(raw[one] * static_cast<double>(raw.size()), 1.0));
    for (std::size_t other = 0; other < raw.size(); ++other) {
      if (raw[one] <= raw[other]) CHECK(adjusted[one] <= adjusted[other]);
    }
  }
}

}  // namespace wisdom::stats
