#include "wisdom/report/views/comparison_view.hpp"

#include <catch2/catch_test_macros.hpp>

#include "support/cases.hpp"
#include "support/golden.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/report/exports.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/render/markdown.hpp"
#include "wisdom/report/render/terminal.hpp"

using namespace wisdom;
using namespace std::chrono_literals;

namespace {

record::Case named(const char* id, record::Case result = test::made_up_case()) {
  result.id = id;
  return result;
}

compare::Comparison compared(const std::vector<record::Case>& before, const std::vector<record::Case>& after) {
  return compare::compare_runs(
      std::vector<record::Run>{{{.started = "2026-01-31T10:15:00Z", .commit = "1a2b3c4"}, before}},
      {{.started = "2026-02-01T08:00:00Z", .commit = "5d6e7f8"}, after}, {});
}

}  // namespace

TEST_CASE("one case shows its verdict, then its figures, then what explains them", "[report]") {
  const auto slower = test::with_more_time_in(protocol::Stage::checkpoint, 189ms, test::with_latency_times(1.2));
  const auto view = report::comparison_view(compared({test::made_up_case()}, {slower}), 20);
  test::check_golden("tests/report/golden/comparison.txt", to_terminal(view, report::Colour::off));
}

TEST_CASE("many cases are listed worst first, and their names stay text in Markdown and XML", "[report]") {
  const char* odd = "<b>|*@all* & \"\x01\"";
  const auto comparison = compared({named("same"), named("few"), named(odd)},
                                   {named("same"), named("few", test::made_up_case(1)), named("new")});
  test::check_golden("tests/report/golden/comparison.md", to_markdown(report::comparison_view(comparison, 20)));
  test::check_golden("tests/report/golden/comparison.xml", report::to_junit(comparison, false));
}

TEST_CASE("a comparison gives its commits, date, machine and warnings in every format", "[report]") {
  auto busy = test::made_up_case();
  busy.warnings = {"The machine was busy."};
  const auto comparison = compared({test::made_up_case()}, {busy});
  auto document = report::comparison_view(comparison, 20);
  append(document, report::comparison_warnings(comparison, 20));
  for (const auto& text : {to_markdown(document), report::comparison_page(comparison),
                           report::to_junit(comparison, false), dump_json(comparison)}) {
    for (const char* fact : {"1a2b3c4", "5d6e7f8", "2026-02-01", "Example CPU", "The machine was busy"})
      CHECK(text.find(fact) != std::string::npos);
  }
}
