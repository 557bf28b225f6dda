#include "wisdom/core/json.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"

using namespace wisdom;
using namespace std::string_literals;
using Catch::Matchers::ContainsSubstring;

namespace {

std::string json_refusal(std::string_view text) {
  return test::error_of(Fault::input, [&] { std::ignore = parse_typed_json(text, "a.json", Fault::input); });
}

}  // namespace

TEST_CASE("JSON gives the value that the library's own parser gives", "[core]") {
  for (const auto* text :
       {"null", "-1", R"("\u00e9")", "[]", R"({"a": {"b": 1}, "a": [2]})",
        R"([{"": [[], {}], "b": {"c": [true]}, "d": null}, 18446744073709551615, -2, 1.0, 1e30, "\"]"])"}) {
    CHECK(parse_json(text, "a.json", Fault::input).dump() == Json::parse(text).dump());
  }
}

TEST_CASE("JSON reads the same with a byte-order mark, CRLF or in UTF-16", "[core]") {
  const test::Scratch folder;
  for (const auto& text :
       {"\xEF\xBB\xBF[\r\n\"é\"]"s, "\xFF\xFE[\0\"\0\xE9\0\"\0]\0"s, "\xFE\xFF\0[\0\"\0\xE9\0\"\0]"s}) {
    CHECK(read_json(folder.write("a.json", text), Fault::input) == Json::array({"é"}));
    CHECK(parse_typed_json(text, "a.json", Fault::input) == Json::array({"é"}));
  }
}

TEST_CASE("JSON that cannot be read is refused with its name, the cause and the line", "[core]") {
  CHECK_THAT(json_refusal("{\n\"a\": 1,\r\n\n}"),
             ContainsSubstring("a.json") && ContainsSubstring("line 2 has a comma"));
  CHECK_THAT(json_refusal(""), ContainsSubstring("it is empty"));
  CHECK_THAT(json_refusal("[1, \"a"), ContainsSubstring("cut off after 6 bytes"));
  CHECK_THAT(json_refusal("[\n\"caf\xE9 \"]"), ContainsSubstring("UTF-8") && ContainsSubstring("line 2"));
  CHECK_THAT(json_refusal("{}\n{}"), ContainsSubstring("line 2"));
  CHECK_THAT(json_refusal("1e999"), ContainsSubstring("overflow"));
  CHECK_THAT(json_refusal("\xFF\xFE[\0]\0\n\0\0\xDC"s), ContainsSubstring("line 2 is not UTF-16LE text"));
}

TEST_CASE("only typed JSON may have comments, and it may not repeat a key within an object", "[core]") {
  const auto* text = "// caf\xE9 \"a\":\n{\"a\": {\"a\": 1}, /* \"a\": */ \"b\": {\"a\": 2}}";
  CHECK(parse_typed_json(text, "a.json", Fault::input).at("b").at("a") == 2);
  CHECK_THROWS_AS(parse_json(text, "a.json", Fault::input), Error);
  CHECK_THAT(json_refusal("{\"a\": null,\n\"b\": {},\n\"a\": 1\n}"), ContainsSubstring("line 3 repeats the key \"a\""));
  CHECK_THAT(json_refusal(R"({"a": 1, "\u0061": 2})"), ContainsSubstring("line 1 repeats the key \"a\""));
}

TEST_CASE("JSON may nest 100 levels deep, and no more", "[core]") {
  const auto nested = std::string(100, '[') + "\"[{\"" + std::string(100, ']');
  CHECK(parse_json(nested, "a.json", Fault::input).dump() == nested);
  CHECK_THAT(json_refusal("{\"a\":" + nested + "}"), ContainsSubstring("nests more than 100 levels"));
}
