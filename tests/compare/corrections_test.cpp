#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "wisdom/compare/comparison.hpp"

namespace wisdom::compare {
namespace {

CaseComparison against_baseline(const record::Case& before, const record::Case& after) {
  const std::array baselines{&before};
  return compare_cases(baselines, after, {});
}

record::Case with_corrected_answer(double slower = 1) {
  auto result = test::with_latency_times(slower);
  result.model.reading = record::kReading;
  result.model.info.corrections = {"its pooling has no mean"};
  result.sentences.front().answer.output = protocol::Ranking{{"another"}, {0.9}};
  return result;
}

TEST_CASE("a corrected answer is a note against an older baseline, and a regression against a newer one", "[compare]") {
  auto before = test::made_up_case();
  const auto comparison = against_baseline(before, with_corrected_answer());
  CHECK(comparison.verdict == Verdict::pass);
  CHECK_THAT(comparison.notes.at(0), Catch::Matchers::ContainsSubstring("its pooling has no mean"));
  before.model.reading = record::kReading;
  CHECK(against_baseline(before, with_corrected_answer()).verdict == Verdict::regression);
}

TEST_CASE("a correction excuses a slowdown only where the work changed with it", "[compare]") {
  auto after = with_corrected_answer(3);
  CHECK(against_baseline(test::made_up_case(), after).verdict == Verdict::regression);
  after.settings.backend = "transformers";
  CHECK(against_baseline(test::made_up_case(), after).verdict == Verdict::pass);
  after.model.files.front().identity = "other weights";
  CHECK(against_baseline(test::made_up_case(), after).verdict == Verdict::regression);
}

}  // namespace
}  // namespace wisdom::compare
