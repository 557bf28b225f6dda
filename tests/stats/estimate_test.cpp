#include "wisdom/stats/estimate.hpp"

#include <algorithm>
#include <numeric>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

using namespace wisdom::stats;

namespace {

Values one_to(std::size_t count) {
  Values values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

}  // namespace

TEST_CASE("no values give no estimate, and fewer than six no interval", "[stats]") {
  CHECK_FALSE(estimate({}));
  CHECK(estimate({7})->median == 7);
  CHECK(estimate({4, 1, 2, 100})->median == 3);
  CHECK_FALSE(estimate(one_to(5))->interval);
}

TEST_CASE("the median's interval lies between the ranks that the binomial tables give", "[stats]") {
  for (const auto& [count, low, high] :
       {std::array{6, 1, 6}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}, {1000, 469, 532}}) {
    const auto interval = estimate(one_to(static_cast<std::size_t>(count)))->interval.value();
    CHECK(interval.low == low);
    CHECK(interval.high == high);
  }
}

TEST_CASE("a percentile needs enough values to bound it", "[stats]") {
  for (const auto& [share, fewest] : {std::pair{0.9, 36U}, {0.95, 72U}, {0.99, 368U}}) {
    CHECK_FALSE(percentile(one_to(fewest - 1), share));
    CHECK(percentile(one_to(fewest), share).value() == Catch::Approx(1 + share * (fewest - 1)));
  }
}

TEST_CASE("the geometric mean weighs a short and a long time alike", "[stats]") {
  CHECK(geometric_mean(Values{2, 50}) == Catch::Approx(10));
}

TEST_CASE("a median is the middle of the sorted values, however many are equal", "[stats]") {
  for (const std::size_t kinds : {1, 2, 7, 1000}) {
    for (std::size_t count = 1; count < 300; count += 2) {
      wisdom::stats::Values values(count);
      for (std::size_t at = 0; at < count; ++at)
        values[at] = static_cast<double>((at * at * 7919 + count) % 1009 % kinds);
      const auto found = wisdom::stats::median(values);
      std::ranges::sort(values);
      CHECK(found == values[count / 2]);
    }
  }
}
