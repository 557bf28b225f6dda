#include "wisdom/quality/agreement.hpp"

#include <catch2/catch_test_macros.hpp>

using namespace wisdom;
using protocol::Output;
using quality::agree;

TEST_CASE("scores may be off by a thousandth, and labels that all but tie may swap", "[quality]") {
  const Output answer{{"a", "b", "c"}, {0.4002, 0.4, 0.1}};
  CHECK(agree(answer, {{"b", "a", "c"}, {0.4003, 0.3999, 0.1009}}));
  CHECK_FALSE(agree(answer, {{"a", "b", "c"}, {0.4002, 0.4, 0.102}}));
  CHECK_FALSE(agree(answer, {{"a", "c", "b"}, {0.4002, 0.4, 0.1}}));
  CHECK_FALSE(agree(answer, {{"a", "b", "d"}, {0.4002, 0.4, 0.1}}));
}

TEST_CASE("the last of a full list may give way to a label that all but tied with it", "[quality]") {
  const Output answer{{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}, {10, 9, 8, 7, 6, 5, 4, 3, 2, 1}};
  auto other = answer;
  other.labels.back() = "k";
  CHECK(agree(answer, other));
  other.labels.front() = "z";
  CHECK_FALSE(agree(answer, other));
}

TEST_CASE("vectors agree by their cosine, and texts exactly", "[quality]") {
  // The cosines are 0.99995 and 0.9998.
  CHECK(agree({.vector = {1, 0}}, {.vector = {1, 0.01F}}));
  CHECK_FALSE(agree({.vector = {1, 0}}, {.vector = {1, 0.02F}}));
  CHECK_FALSE(agree({.vector = {1, 0}}, {.vector = {1, 0, 0}}));
  CHECK_FALSE(agree({.vector = {1, 0}}, {.vector = {0, 0}}));
  CHECK_FALSE(agree({.text = "Yes."}, {.text = "Yes"}));
}

TEST_CASE("a token's label may change only where it could have tied", "[quality]") {
  const auto tagged = [](std::vector<std::string> labels, std::vector<double> scores) {
    return Output{.token_labels = std::move(labels), .token_scores = std::move(scores)};
  };
  const auto answer = tagged({"O", "PER"}, {0.9, 0.4802});
  CHECK(agree(answer, tagged({"O", "LOC"}, {0.9009, 0.48})));
  CHECK_FALSE(agree(answer, tagged({"LOC", "PER"}, {0.9, 0.4802})));
  CHECK_FALSE(agree(answer, tagged({"O", "PER"}, {0.9, 0.483})));
  CHECK_FALSE(agree(answer, tagged({"O"}, {0.9})));
}

TEST_CASE("pairs that share their first text are each held against their own answer", "[quality]") {
  const record::Case one{.sentences = {{.text = "q", .pair = "a", .answer = {.output = {.text = "1"}}},
                                       {.text = "q", .pair = "b", .answer = {.output = {.text = "2"}}}}};
  auto other = one;
  CHECK(quality::agreement(one, other).differing == 0);
  other.sentences[1].answer.output.text = "1";
  CHECK(quality::agreement(one, other).first.value_or(quality::Disagreement()).text == "q | b");
}
