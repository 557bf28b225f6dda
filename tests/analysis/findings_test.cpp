#include "wisdom/analysis/findings.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using protocol::Stage;
using test::made_up_case;

namespace {

std::string said(const record::Case& result) {
  std::string text;
  for (const auto& finding : findings(result, metrics::summarize(result), analysis::LargestStage::unnamed))
    text += finding + '\n';
  return text;
}

}  // namespace

TEST_CASE("a run ends with what its samples prove, and a page doesn't repeat its key points", "[analysis]") {
  auto result = made_up_case();
  result.settings.backend = "transformers";
  // 400 of 500 ms; 50 against 10 ms; 500 against the geometric mean of 10 and 40 ms.
  CHECK(said(result) ==
        "80% of load is imports, with Python's start.\n"
        "The first inference takes 5.0 times as long as the same input does later: warm a server up.\n"
        "One load takes as long as about 25 sentences: a process that answers fewer mostly loads.\n");
  CHECK(findings(result, metrics::summarize(result), analysis::LargestStage::named_already).size() == 2);
}

TEST_CASE("nothing is claimed from too few processes or from a failed case", "[analysis]") {
  CHECK(said(made_up_case(5)).empty());
  auto result = made_up_case();
  result.failure = {"inference", "it died"};
  CHECK(said(result).empty());
}

TEST_CASE("a claim that its interval doesn't bear out is not made", "[analysis]") {
  auto result = made_up_case();
  result.processes[2].stages[Stage::checkpoint] = 2s;
  result.processes[3].stages[Stage::first_inference] = 11ms;
  CHECK(said(result).empty());
}

TEST_CASE("no share is taken of a load that was partly in no stage", "[analysis]") {
  auto result = made_up_case();
  for (auto& process : result.processes) process.unstaged = 200ms;
  CHECK_THAT(said(result), !ContainsSubstring("load") && ContainsSubstring("first inference"));
}

TEST_CASE("a costly step and a costly tokenizer are named, among three findings at most", "[analysis]") {
  auto result = test::with_more_time_in(Stage::prepare, 490ms);
  for (auto& process : result.processes) process.steps["prepare"]["packing"] = 300ms;
  for (auto& sentence : result.sentences) {
    for (std::size_t at = 0; auto& time : sentence.parts["tokenize"]) time = sentence.samples[at++].front() / 4;
  }
  CHECK_THAT(said(result), ContainsSubstring("30% of load is the step \"packing\" of prepare.") &&
                               ContainsSubstring("25% of inference is tokenizing, outside the model."));
  CHECK(findings(result, metrics::summarize(result), analysis::LargestStage::unnamed).size() == 3);
}

TEST_CASE("length is said not to matter only where inputs of very different lengths take alike", "[analysis]") {
  auto result = made_up_case();
  result.sentences[1].answer.token_ids.resize(12);
  CHECK_THAT(said(result), !ContainsSubstring("Length"));
  result.sentences[1].samples = result.sentences[0].samples;
  CHECK_THAT(said(result), ContainsSubstring("12 tokens take 1.00 times as long as 4."));
}
