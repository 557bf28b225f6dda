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
