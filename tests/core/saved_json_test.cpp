#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using namespace std::string_literals;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("JSON reads the same with a byte-order mark, CRLF or in UTF-16", "[core]") {
  for (const auto& text :
       {"\xEF\xBB\xBF[\r\n\"é\"]"s, "\xFF\xFE[\0\"\0\xE9\0\"\0]\0"s, "\xFE\xFF\0[\0\"\0\xE9\0\"\0]"s}) {
    CHECK(parse_json(text, "a.json", Fault::input) == Json::array({"é"}));
  }
}

TEST_CASE("a comma after the last item is refused with its own line", "[core]") {
  CHECK_THAT(
      test::error_of(Fault::input, [] { std::ignore = parse_json("{\n\"a\": 1,\r\n\n}", "a.json", Fault::input); }),
      ContainsSubstring("a.json") && ContainsSubstring("line 2 has a comma"));
}
