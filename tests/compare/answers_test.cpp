#include <cmath>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "judged.hpp"
#include "support/scratch.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using protocol::Output;
using protocol::Vector;
using record::Case;
using test::said;

namespace {

Case answering(const std::vector<Output>& outputs, const std::string& weights = "the same") {
  auto result = test::made_up_case();
  result.model.files[0].identity = weights;
  result.sentences.resize(outputs.size(), record::Sentence(result.sentences[0]));
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    result.sentences[at].text = std::to_string(at);
    result.sentences[at].answer.output = outputs[at];
  }
  return result;
}

Case scoring(const std::vector<double>& logits, const std::string& weights = "the same") {
  std::vector<Output> outputs;
  outputs.reserve(logits.size());
  for (const double logit : logits) outputs.emplace_back(protocol::Ranking{{"LABEL_0"}, {1 / (1 + std::exp(-logit))}});
  return answering(outputs, weights);
}

}  // namespace

TEST_CASE("a missing answer and a vector of another length are changed answers", "[compare]") {
  const auto base = answering({Vector{{3, 4}}});
  CHECK_THAT(said({base, answering({Output()})}), StartsWith("regression") && ContainsSubstring("to no answer"));
  CHECK_THAT(said({base, answering({Vector{{8.7F, 11.6F}}})}),
             StartsWith("regression") && ContainsSubstring("2.9 times as long"));
  CHECK(said({base, answering({Vector{{3.003F, 4.004F}}})}) == "pass");
  CHECK(said({answering({Output()}), base}) == "pass");
}

TEST_CASE("a vector that the record had no room for is not missing", "[compare]") {
  std::vector<Output> outputs(record::kMostVectors + 1, Vector{{1, 2}});
  outputs.back() = {};
  auto moved = answering(outputs);
  std::swap(moved.sentences.front().text, moved.sentences.back().text);
  CHECK(said({answering(outputs), moved}, {.accepted = {"inputs"}}) == "pass");
}

TEST_CASE("single scores are told apart by their logits, however small they are", "[compare]") {
  const auto base = scoring({-11, -9, 4, 16});
  CHECK(said({base, scoring({-11.001, -9, 4.001, 16.1})}) == "pass");
  CHECK_THAT(said({base, scoring({-9, -11, 4, 16})}), StartsWith("regression") &&
                                                          ContainsSubstring("1.67e-05, logit -11.0000") &&
                                                          ContainsSubstring("rank correlation is 0.8000"));
}

TEST_CASE("--min-agreement holds each kind of answer, whatever the weights", "[compare]") {
  const auto at_least = [](double share, const Case& before, const Case& after) {
    return said({before, after}, {.min_agreement = share});
  };
  // Their cosine is 24/25.
  const auto vector = answering({Vector{{3, 4}}});
  CHECK(at_least(0.95, vector, answering({Vector{{4, 3}}}, "new")) == "pass");
  CHECK(at_least(0.95, vector, answering({Vector{{4, 3}}})) == "pass");
  CHECK_THAT(at_least(0.97, vector, answering({Vector{{4, 3}}}, "new")),
             StartsWith("regression") && ContainsSubstring("least cosine is 0.96"));
  CHECK_THAT(at_least(0.5, vector, answering({Vector{{6, 8}}})), StartsWith("regression"));
  CHECK(at_least(0.5, vector, answering({Output()}, "new")) == "regression: 1 of 1 answer missing");

  const protocol::Text yes{"yes"}, no{"no"};
  CHECK(at_least(0.75, answering({yes, yes, no, no}), answering({yes, yes, no, yes}, "new")) == "pass");
  CHECK_THAT(at_least(0.76, answering({yes, yes, no, no}), answering({yes, yes, no, yes}, "new")),
             ContainsSubstring("share of equal answers is 0.75"));

  CHECK(at_least(1, scoring({-11, -10, -9}), scoring({-5, 0, 5}, "new")) == "pass");
  CHECK_THAT(at_least(0.1, scoring({-11, -10, -9}), scoring({-9, -10, -11}, "new")),
             ContainsSubstring("rank correlation is -1"));
  CHECK_THAT(at_least(0.1, answering({Vector{{1}}, Vector{{2}}}), answering({Vector{{2}}, Vector{{1}}}, "new")),
             ContainsSubstring("rank correlation is -1"));
  CHECK_THAT(at_least(0.9, scoring({1}), scoring({2}, "new")), StartsWith("not_comparable"));
  CHECK_THAT(at_least(0.9, answering({Output()}), answering({Output()})), StartsWith("not_comparable"));
}

TEST_CASE("--min-agreement takes a share or a percentage", "[compare]") {
  CHECK(compare::parse_min_agreement("0.99") == 0.99);
  CHECK(compare::parse_min_agreement("1") == 1);
  CHECK(compare::parse_min_agreement("50%") == 0.5);
  for (const char* wrong : {"99", "0", "-1", "nan", "0,99", "101%", ""}) {
    CHECK_THAT(test::error_of(Fault::input, [&] { std::ignore = compare::parse_min_agreement(wrong); }),
               ContainsSubstring("0.99"));
  }
}
