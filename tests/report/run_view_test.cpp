#include "wisdom/report/views/run_view.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/golden.hpp"
#include "support/runs.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/render/terminal.hpp"

using namespace wisdom;
using record::Status;

using test::failing;
using test::with_flags;

namespace {

using Catch::Matchers::ContainsSubstring;

std::string on_screen(const std::vector<record::Case>& cases, std::size_t columns = report::kUsualColumns) {
  return to_terminal(report::run_view({.cases = cases}, 60), report::Colour::off, columns);
}

}  // namespace

TEST_CASE("the summary of a run gives each case, then the failures by cause", "[report]") {
  auto run = failing(Status::timeout, {2}, "slow");
  for (auto odd = failing(Status::unsupported, {2, 3}, "odd"); auto& result : odd.cases) {
    result.expect_failure = "no int8 yet";
    if (result.failure || result.settings.batch == 1) run.cases.push_back(result);
  }
  test::check_golden("tests/report/golden/run.txt", to_terminal(report::run_view(run, 60), report::Colour::off));
}

TEST_CASE("back ends share a row of the matrix, unless one of them ran with two graphs", "[report]") {
  record::Run run{.cases = {with_flags({{"backend", "libtorch"}}),
                            with_flags({{"backend", "onnxruntime"}, {"onnx", "one"}}),
                            with_flags({{"model", "second"}, {"backend", "libtorch"}}),
                            with_flags({{"model", "second"}, {"backend", "onnxruntime"}})}};
  const auto has_hole = [&] {
    return report::report_text({&run, 1}, report::Format::markdown, nullptr).find("not asked for") != std::string::npos;
  };
  CHECK_FALSE(has_hole());
  run.cases.push_back(with_flags({{"backend", "onnxruntime"}, {"onnx", "other"}}));
  CHECK(has_hole());
}

TEST_CASE("the first sentence names the winner only where there is one", "[report]") {
  const auto on = [](const char* backend, double factor) { return with_flags({{"backend", backend}}, factor); };
  CHECK_THAT(
      on_screen({on("transformers", 3), on("onnxruntime", 1), on("openvino", 2)}),
      ContainsSubstring(
          "“onnxruntime” is the fastest: 20.5 ms for each sentence, 2.00 times as fast as the next, “openvino”"));
  CHECK_THAT(on_screen({on("transformers", 1.01), on("onnxruntime", 1)}),
             ContainsSubstring("No case is clearly the fastest"));
  CHECK_THAT(on_screen({on("libtorch", 1), on("openvino", 2), on("transformers", 3)}),
             ContainsSubstring("Of what you can deploy, “openvino” leads"));
  CHECK_THAT(on_screen({with_flags({{"length", "16"}}), with_flags({{"length", "64"}}, 4)}),
             ContainsSubstring("none is the winner"));
  // The latencies of different batches cannot be ranked.
  CHECK_THAT(on_screen({with_flags({{"batch", "1"}}), with_flags({{"batch", "2"}}, 0.5)}),
             ContainsSubstring("“batch 2” gets the most done"));
}

TEST_CASE("a warning that all cases share is said once, whatever its numbers", "[report]") {
  std::vector cases{with_flags({{"precision", "fp32"}}), with_flags({{"precision", "int8"}})};
  cases[0].warnings = {"It rained for 2 s.", "It snowed."};
  cases[1].warnings = {"It rained for 31 s."};
  const auto text = on_screen(cases);
  CHECK_THAT(text, ContainsSubstring("warning: It rained for 2 s.") && ContainsSubstring("warning (fp32): It snowed."));
  CHECK(text.find("It rained") == text.rfind("It rained"));
}

TEST_CASE("a table fits the terminal, and loses no figure or word of a name", "[report]") {
  const std::size_t columns = GENERATE(40, 60, 80, 100);
  report::Table table{.columns = {{"case"}}};
  std::vector<report::Cell> cells{
      {"가는 날이 장날 with a name that is longer than any narrow terminal's line, 2 threads"}};
  for (int at = 0; at < 9; ++at) {
    table.columns.push_back({"a header of several words"});
    cells.push_back(report::time_cell(1e6 * (101 + at)));
  }
  table.add_row(cells);
  const auto text = to_terminal({table}, report::Colour::off, columns);
  for (std::string_view rest = text; !rest.empty();) CHECK(display_width(take_line(rest)) <= columns);
  for (const auto& cell : std::span(cells).subspan(1)) CHECK_THAT(text, ContainsSubstring(cell.shown()));
  CHECK_THAT(text, ContainsSubstring("threads") && ContainsSubstring("장날") && !ContainsSubstring("…"));
}
