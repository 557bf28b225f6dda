#include "wisdom/quality/agreement.hpp"

#include <catch2/catch_test_macros.hpp>

using namespace wisdom;
using protocol::Output;
using protocol::Ranking;
using protocol::Text;
using protocol::Vector;
using quality::agree;

TEST_CASE("scores may be off by a thousandth, and labels that all but tie may swap", "[quality]") {
  const Ranking answer{{"a", "b", "c"}, {0.4002, 0.4, 0.1}};
  CHECK(agree(answer, Ranking{{"b", "a", "c"}, {0.4003, 0.3999, 0.1009}}));
  CHECK_FALSE(agree(answer, Ranking{{"a", "b", "c"}, {0.4002, 0.4, 0.102}}));
  CHECK_FALSE(agree(answer, Ranking{{"a", "c", "b"}, {0.4002, 0.4, 0.1}}));
  CHECK_FALSE(agree(answer, Ranking{{"a", "b", "d"}, {0.4002, 0.4, 0.1}}));
}

TEST_CASE("the last of a full list may give way to a label that all but tied with it", "[quality]") {
  const Ranking answer{{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}, {10, 9, 8, 7, 6, 5, 4, 3, 2, 1}};
  auto other = answer;
  other.labels.back() = "k";
  CHECK(agree(answer, other));
  other.labels.front() = "z";
  CHECK_FALSE(agree(answer, other));
}

TEST_CASE("vectors agree by their cosine, and texts exactly", "[quality]") {
  // The cosines are 0.99995 and 0.9998.
  CHECK(agree(Vector{{1, 0}}, Vector{{1, 0.01F}}));
  CHECK_FALSE(agree(Vector{{1, 0}}, Vector{{1, 0.02F}}));
  CHECK_FALSE(agree(Vector{{1, 0}}, Vector{{1, 0, 0}}));
  CHECK_FALSE(agree(Vector{{1, 0}}, Vector{{0, 0}}));
  CHECK_FALSE(agree(Text{"Yes."}, Text{"Yes"}));
}

TEST_CASE("outputs with several kinds of prediction agree only if each kind does", "[quality]") {
  const auto both = [](const std::string& text, float slope) {
    Output output = Vector{{1, slope}};
    output.set(Text{text});
    return output;
  };
  CHECK(agree(both("a", 0), both("a", 0.01F)));
  CHECK_FALSE(agree(both("a", 0), both("b", 0)));
  CHECK_FALSE(agree(both("a", 0), both("a", 1)));
  CHECK_FALSE(agree(Text{"a"}, both("a", 0)));
  CHECK_FALSE(agree(Text{"a"}, Ranking{{"a"}, {1}}));
}

TEST_CASE("a token's label may change only where it could have tied", "[quality]") {
  const auto tagged = [](std::vector<std::string> labels, std::vector<double> scores) {
    return protocol::TokenLabels{std::move(labels), std::move(scores)};
  };
  const auto answer = tagged({"O", "PER"}, {0.9, 0.4802});
  CHECK(agree(answer, tagged({"O", "LOC"}, {0.9009, 0.48})));
  CHECK_FALSE(agree(answer, tagged({"LOC", "PER"}, {0.9, 0.4802})));
  CHECK_FALSE(agree(answer, tagged({"O", "PER"}, {0.9, 0.483})));
  CHECK_FALSE(agree(answer, tagged({"O"}, {0.9})));
}

TEST_CASE("pairs that share their first text are each held against their own answer", "[quality]") {
  const record::Case one{.sentences = {{.text = "q", .pair = "a", .answer = {.output = Text{"1"}}},
                                       {.text = "q", .pair = "b", .answer = {.output = Text{"2"}}}}};
  auto other = one;
  CHECK(quality::agreement(one, other).differing == 0);
  other.sentences[1].answer.output = Text{"1"};
  CHECK(quality::agreement(one, other).first.value_or(quality::Disagreement()).text == "q | b");
}
