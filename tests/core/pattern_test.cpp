#include "wisdom/core/pattern.hpp"

#include <catch2/catch_test_macros.hpp>

TEST_CASE("a pattern gives its match and groups, with an empty text for a group that took no part", "[core]") {
  using Texts = std::vector<std::string>;
  CHECK(wisdom::find_pattern("([0-9]+)(;([a-z]+))?", "job 17;east") == Texts{"17;east", "17", ";east", "east"});
  CHECK(wisdom::find_pattern("([0-9]+)(;([a-z]+))?", "job 17") == Texts{"17", "17", "", ""});
  CHECK(wisdom::find_pattern("^[0-9]+$", "17\n18").empty());
}
