#include "wisdom/analysis/sweeps.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "support/runs.hpp"

using namespace wisdom;
using test::with_flags;

TEST_CASE("a numeric sweep has the slope of its latencies", "[analysis]") {
  // The made-up latency is 20.5 ms.
  const record::Run run{.cases = {with_flags({{"length", "320"}}, 6), with_flags({{"length", "0016"}}, 1.25),
                                  with_flags({{"length", "64"}}, 2), with_flags({{"batch", "2"}})}};
  const auto sweeps = analysis::find_sweeps(analysis::analyze(run, nullptr));
  REQUIRE(sweeps.size() == 1);
  CHECK(sweeps[0].slope_ns == Catch::Approx(20.5e6 / 64));
  CHECK(describe(sweeps[0]) == "25.6 ms at 16 → 123 ms at 320: +320 µs for each token");
}
