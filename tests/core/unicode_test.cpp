#include "wisdom/core/unicode.hpp"

#include <catch2/catch_test_macros.hpp>

namespace wisdom {
namespace {

// What Python's `strip` gives, with bad bytes decoded by `surrogateescape`.
TEST_CASE("trim takes whole spaces off the ends, and never a part of another character", "[core]") {
  CHECK(trim("\u3000\u00a0 산 b\t\u2003\n") == "산 b");
  CHECK(trim(" \u00a0\n").empty());
  CHECK(trim("").empty());
  CHECK(trim("à ") == "à");
  CHECK(trim(" \xA0z \xA0 ") == "\xA0z \xA0");
  CHECK(trim("z\xC2\xA0\xA0") == "z\xC2\xA0\xA0");
  CHECK(trim("z\xE2\x80 ") == "z\xE2\x80");
}

}  // namespace
}  // namespace wisdom
