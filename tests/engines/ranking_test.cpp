#include "wisdom/engines/tasks/ranking.hpp"

#include <cmath>
#include <limits>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

namespace wisdom::engines {
namespace {

protocol::Ranking rank_by_number(const std::vector<float>& logits) {
  return rank(logits, Scoring::softmax, [](std::size_t index) { return std::to_string(index); });
}

TEST_CASE("a softmax over a whole vocabulary is that of std::exp in double", "[engines]") {
  const auto spread = GENERATE(0.5F, 8.F, 300.F);
  std::vector<float> logits(250'002);
  for (std::size_t at = 0; at < logits.size(); ++at) logits[at] = spread * std::sin(static_cast<float>(at));
  logits[7] = -std::numeric_limits<float>::infinity();
  logits[100'000] = spread + 1;
  double sum = 0;
  for (const double logit : logits) sum += std::exp(logit - logits[100'000]);
  const auto ranking = rank_by_number(logits);
  CHECK(ranking.labels.front() == "100000");
  CHECK_THAT(ranking.scores.front(), Catch::Matchers::WithinRel(1 / sum, 1e-6));
}

TEST_CASE("of logits that tie, the earlier ranks first", "[engines]") {
  const std::vector<float> logits{1, 2, 1, 0, 1, 1, 1, 1, 1, 1, 1, 2, 1, 3};
  CHECK(rank_by_number(logits).labels == std::vector<std::string>{"13", "1", "11", "0", "2", "4", "5", "6", "7", "8"});
  CHECK(place_of(logits, 11) == 3);
  CHECK(place_of(logits, 12) == 13);
}

TEST_CASE("a logit that is NaN is noticed wherever it stands", "[engines]") {
  std::vector<float> logits(1000);
  logits[GENERATE(0, 9, 10, 999)] = std::nanf("");
  CHECK_THROWS_AS(rank_by_number(logits), protocol::NotANumber);
}

}  // namespace
}  // namespace wisdom::engines
