#include "wisdom/report/views/run_view.hpp"

#include <catch2/catch_test_macros.hpp>

#include "support/golden.hpp"
#include "support/runs.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/render/terminal.hpp"

using namespace wisdom;
using record::Status;

using test::failing;
using test::with_flags;

TEST_CASE("the summary of a run gives each case, then the failures by cause", "[report]") {
  auto run = failing(Status::timeout, {2}, "slow");
  for (auto odd = failing(Status::unsupported, {2, 3}, "odd"); auto& result : odd.cases) {
    result.expect_failure = "no int8 yet";
    if (result.failure || result.settings.batch == 1) run.cases.push_back(result);
  }
  test::check_golden("tests/report/golden/run.txt", to_terminal(report::run_view(run, 60), report::Colour::off));
}

TEST_CASE("back ends share a row of the matrix, unless one of them ran with two graphs", "[report]") {
  record::Run run{
      .cases = {with_flags({{"backend", "libtorch"}}), with_flags({{"backend", "onnxruntime"}, {"onnx", "one"}})}};
  const auto has_hole = [&] {
    return report::report_text({&run, 1}, report::Format::markdown, nullptr).find("not asked for") != std::string::npos;
  };
  CHECK_FALSE(has_hole());
  run.cases.push_back(with_flags({{"backend", "onnxruntime"}, {"onnx", "other"}}));
  CHECK(has_hole());
}
