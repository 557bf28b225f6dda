#include "wisdom/report/run_view.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "support/cases.hpp"
#include "support/golden.hpp"
#include "wisdom/report/alternatives.hpp"
#include "wisdom/report/failures.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/sweeps.hpp"

using namespace wisdom;
using record::Status;

namespace {

record::Case made(const std::map<std::string, std::string>& flags, double factor = 1) {
  auto result = test::with_latency_times(factor);
  for (const auto& [name, value] : flags) assign(result.settings, name, value);
  result.id = case_id(result.settings);
  return result;
}

/// A model at two precisions and two batch sizes, of which those at the given places fail.
record::Run failing(Status status, const std::vector<std::size_t>& places, const std::string& model = "m") {
  record::Run run;
  for (const char* precision : {"fp32", "int8"}) {
    for (const char* batch : {"1", "8"})
      run.cases.push_back(made({{"model", model}, {"precision", precision}, {"batch", batch}}));
  }
  for (const auto place : places) {
    run.cases[place].status = status;
    run.cases[place].failure = {"checkpoint", "it went wrong\n  for this cause\n  Do that."};
  }
  return run;
}

}  // namespace

TEST_CASE("failures are told apart by the settings that they share", "[report]") {
  const auto diagnosis = [](const record::Run& run) {
    const auto groups = report::group_failures(run);
    REQUIRE(groups.size() == 1);
    return groups[0].pattern + ". " + groups[0].advice.substr(0, 17);
  };
  CHECK(diagnosis(failing(Status::timeout, {2})) == "in 1 of 4 settings. Once may be the m");
  CHECK(diagnosis(failing(Status::timeout, {1, 3})) == "only at batch=8. More than once: r");
  CHECK(diagnosis(failing(Status::crashed, {0, 1, 2, 3})) == "in every setting. Look at the model");
  CHECK(diagnosis(failing(Status::failed, {2, 3})) == "only at precision=int8. Look at the model");
  CHECK(diagnosis(failing(Status::failed, {3})) == "only at batch=8 with precision=int8. Look at the model");
  CHECK(diagnosis(failing(Status::failed, {0, 3})) == "in 2 of 4 settings. Look at the model");
}

TEST_CASE("a numeric sweep has the slope of its latencies", "[report]") {
  // The made-up latency is 20.5 ms.
  const record::Run run{.cases = {made({{"length", "320"}}, 6), made({{"length", "0016"}}, 1.25),
                                  made({{"length", "64"}}, 2), made({{"batch", "2"}})}};
  const auto sweeps = report::find_sweeps(run);
  REQUIRE(sweeps.size() == 1);
  CHECK(sweeps[0].slope_ns == Catch::Approx(20.5e6 / 64));
  CHECK(describe(sweeps[0]) == "25.6 ms at 16 → 123 ms at 320: +320 µs for each token");
}

TEST_CASE("a precision is set against its own back end's fp32, and a back end against the first", "[report]") {
  record::Run run{.cases = {made({{"backend", "libtorch"}}, 4), made({{"backend", "onnxruntime"}}, 2),
                            made({{"backend", "onnxruntime"}, {"precision", "int8"}})}};
  std::ranges::reverse(run.cases[2].sentences[0].answer.output.labels);
  const auto found = report::find_alternatives(run);
  REQUIRE(found.size() == 2);
  CHECK(found[0].reference == run.cases.data());
  CHECK(found[1].reference == &run.cases[1]);
  CHECK(found[1].speed_up.value() == Catch::Approx(2));
  CHECK(report::describe(found[0].agreement) == "agree (same top answer for 100%)");
  CHECK(report::describe(found[1].agreement) == "differ (same top answer for 50%)");
  ++run.cases[2].machine->cores;
  CHECK_FALSE(report::find_alternatives(run)[1].speed_up);
}

TEST_CASE("the closing summary gives each case, then the failures by cause", "[report]") {
  auto run = failing(Status::timeout, {2}, "slow");
  for (auto odd = failing(Status::unsupported, {2, 3}, "odd"); auto& result : odd.cases) {
    result.expect_failure = "no int8 yet";
    if (result.failure || result.settings.batch == 1) run.cases.push_back(result);
  }
  test::check_golden("tests/report/golden/run.txt", to_terminal(report::run_view(run, 60), report::Colour::off));
}

TEST_CASE("back ends share a row of the matrix, unless one of them ran with two graphs", "[report]") {
  record::Run run{.cases = {made({{"backend", "libtorch"}}), made({{"backend", "onnxruntime"}, {"onnx", "one"}})}};
  const auto has_hole = [&] {
    return report::report_text({&run, 1}, report::Format::markdown, nullptr).find("not asked for") != std::string::npos;
  };
  CHECK_FALSE(has_hole());
  run.cases.push_back(made({{"backend", "onnxruntime"}, {"onnx", "other"}}));
  CHECK(has_hole());
}
