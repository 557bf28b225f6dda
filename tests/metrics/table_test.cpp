#include <set>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "support/cases.hpp"
#include "wisdom/metrics/metric.hpp"

using namespace wisdom;
using namespace std::chrono_literals;

namespace {

/// One process, whose calls take 1, 4, 9… µs.
record::Case with_calls(int count) {
  auto result = test::made_up_case(1);
  result.sentences.resize(1);
  auto& samples = result.sentences[0].samples[0] = {};
  for (int call = 1; call <= count; ++call) samples.emplace_back(call * call * 1us);
  return result;
}

double figure_of(std::string_view key, const record::Case& result) {
  return metrics::find_metric(key)->estimate(result).value().median;
}

}  // namespace

TEST_CASE("the mean and the percentiles of all calls are NumPy's", "[metrics]") {
  // x = numpy.arange(1, 401) ** 2 * 1000; x.mean(), numpy.percentile(x, [50, 90, 95, 99])
  const auto result = with_calls(400);
  CHECK(figure_of("mean", result) == Catch::Approx(53'533'500).epsilon(1e-9));
  CHECK(figure_of("p50", result) == Catch::Approx(40'200'500).epsilon(1e-9));
  CHECK(figure_of("p90", result) == Catch::Approx(129'672'100).epsilon(1e-9));
  CHECK(figure_of("p95", result) == Catch::Approx(144'438'050).epsilon(1e-9));
  CHECK(figure_of("p99", result) == Catch::Approx(156'823'930).epsilon(1e-9));
}

TEST_CASE("a figure is there from exactly as many calls as its row asks for", "[metrics]") {
  for (const auto* key : {"p50", "p90", "p95", "p99"}) {
    CAPTURE(key);
    const auto& metric = *metrics::find_metric(key);
    CHECK(metric.estimate(with_calls(static_cast<int>(metric.fewest_calls))));
    CHECK_FALSE(metric.estimate(with_calls(static_cast<int>(metric.fewest_calls) - 1)));
  }
}

TEST_CASE("CPU time is for each call, so that a batch counts once, and absent where no worker gave it", "[metrics]") {
  auto result = test::made_up_case(1);
  CHECK_FALSE(metrics::find_metric("cpu_time")->estimate(result));
  result.processes[0].cpu_time = 60ms;
  CHECK(figure_of("cpu_time", result) == 10e6);
  result.settings.batch = 2;
  CHECK(figure_of("cpu_time", result) == 20e6);
}

TEST_CASE("each row has a key of its own, and one with a floor has a value for each process", "[metrics]") {
  std::set<std::string_view> keys;
  for (const auto& metric : metrics::table()) {
    CAPTURE(metric.key);
    CHECK(keys.insert(metric.key).second);
    CHECK((metric.is_score() || metric.of_process != nullptr || metric.of_case != nullptr));
    CHECK((!metric.floor || metric.of_process != nullptr));
  }
}
