#include <cmath>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "support/cases.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/pairs.hpp"

namespace wisdom::metrics {
namespace {

using namespace std::chrono_literals;

TEST_CASE("prompt tokens and later tokens each have the rate of their own time", "[metrics]") {
  auto result = test::made_up_case(1);
  result.sentences[0].answer.output_tokens = 3;
  result.sentences[0].generation = {{"first_token", {6ms}}, {"later_token", {2ms}}};
  result.sentences[1].answer.output_tokens = 7;
  result.sentences[1].generation = {{"first_token", {14ms}}, {"later_token", {4ms}}};
  const auto rate = [&](const char* key) { return find_metric(key)->estimate(result).value().median; };
  CHECK(rate("prompt_tokens_per_second") == Catch::Approx((4 + 6) / 0.020));
  CHECK(rate("later_tokens_per_second") == Catch::Approx((2 + 6) / 0.028));

  result.settings.batch = 2;
  result.sentences[0].generation = result.sentences[1].generation;
  CHECK(rate("prompt_tokens_per_second") == Catch::Approx((4 + 6) / 0.014));
  CHECK(rate("later_tokens_per_second") == Catch::Approx((2 + 6) / 0.024));
}

}  // namespace
}  // namespace wisdom::metrics

TEST_CASE("the ratio of two rates holds below one input a second", "[metrics]") {
  using namespace wisdom;
  const auto ratios =
      metrics::log_ratios(metrics::kThroughput, test::with_latency_times(100), test::with_latency_times(200));
  CHECK(std::abs(ratios.at(0) - std::log(0.5)) < 1e-6);
}
