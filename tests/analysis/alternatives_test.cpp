#include "wisdom/analysis/alternatives.hpp"

#include <algorithm>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "support/runs.hpp"

using namespace wisdom;
using test::with_flags;

TEST_CASE("a precision is set against its own back end's fp32, and a back end against the first", "[analysis]") {
  record::Run run{.cases = {with_flags({{"backend", "libtorch"}}, 4), with_flags({{"backend", "onnxruntime"}}, 2),
                            with_flags({{"backend", "onnxruntime"}, {"precision", "int8"}})}};
  std::ranges::reverse(run.cases[2].sentences[0].answer.output.get<protocol::Ranking>()->labels);
  const auto found = analysis::find_alternatives(analysis::analyze(run, nullptr));
  REQUIRE(found.size() == 2);
  CHECK(found[0].reference == run.cases.data());
  CHECK(found[1].reference == &run.cases[1]);
  CHECK(found[1].speed_up.value().median == Catch::Approx(2));
  // Of the 36 ratios of two processes, the sixth from each end.
  CHECK(found[1].speed_up->interval.value().low == Catch::Approx(2 * 1.02 / 1.05));
  CHECK(found[1].speed_up->interval->high == Catch::Approx(2 * 1.05 / 1.02));
  CHECK(analysis::describe(found[0].agreement) == "agree (same top answer for 100%)");
  CHECK(analysis::describe(found[1].agreement) == "differ (same top answer for 50%)");
  ++run.cases[2].machine->cores;
  CHECK_FALSE(analysis::find_alternatives(analysis::analyze(run, nullptr))[1].speed_up);
}
