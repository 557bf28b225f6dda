#include "wisdom/report/views/case_view.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "support/golden.hpp"
#include "wisdom/report/render/terminal.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

namespace {

std::string on_screen(const record::Case& result, report::Colour colour = report::Colour::off) {
  auto document = report::case_view(result, 20);
  append(document, report::failure_view(result));
  return to_terminal(document, colour);
}

}  // namespace

TEST_CASE("a case fits one screen, with columns aligned for Korean", "[report]") {
  test::check_golden("tests/report/golden/case.txt", on_screen(test::made_up_case()));
}

TEST_CASE("a case that failed half way shows what it measured, that it has no interval, and why it ended", "[report]") {
  auto result = test::made_up_case(2);
  result.status = record::Status::crashed;
  result.failure = {.stage = "first_inference", .message = "the worker died of SIGSEGV", .log = "last words"};
  test::check_golden("tests/report/golden/crashed.txt", on_screen(result));
}

TEST_CASE("each finding has a line, and a case without any has no paragraph", "[report]") {
  CHECK_THAT(to_terminal(report::findings_view(test::made_up_case()), report::Colour::off),
             ContainsSubstring("finding: 80% of load is ") && ContainsSubstring(".\nfinding: The first inference"));
  CHECK(report::findings_view(test::made_up_case(5)).empty());
}

TEST_CASE("users' text stays text on a terminal", "[report]") {
  auto result = test::made_up_case();
  const std::string text = "<script>\x1b[2J{{ 1 }}";
  result.settings.model = result.sentences[0].text =
      result.sentences[1].answer.output.get<protocol::Ranking>()->labels[0] = text;
  result.warnings = {text};
  CHECK_THAT(on_screen(result), !ContainsSubstring("\x1b") && ContainsSubstring("<script>\\x1b[2J"));
  CHECK_THAT(on_screen(result, report::Colour::on), ContainsSubstring("\x1b[1m") && !ContainsSubstring("\x1b[2J"));
}

TEST_CASE("a long pair shows some of both texts, and tokens' labels are counted", "[report]") {
  auto result = test::made_up_case();
  auto& sentence = result.sentences[0];
  sentence.text = std::string(100, 'q');
  sentence.pair = std::string(100, 'p');
  sentence.answer.output = protocol::TokenLabels{{"O", "LOC", "PER", "PER", "O", "O"}};
  CHECK_THAT(on_screen(result), ContainsSubstring("qqq… | ppp") && ContainsSubstring(" 2 PER, 1 LOC\n"));
}
