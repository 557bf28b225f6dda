#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/lines.hpp"
#include "wisdom/protocol/settings.hpp"

using namespace wisdom;
using namespace wisdom::protocol;
using Catch::Matchers::ContainsSubstring;

namespace {

Settings typed(const std::vector<std::pair<std::string, std::string>>& flags) {
  Settings settings;
  for (const auto& [name, value] : flags) assign(settings, name, value);
  check(settings);
  return settings;
}

}  // namespace

TEST_CASE("an id holds the workload settings that were given, and neither defaults nor effort", "[protocol]") {
  CHECK(case_id(typed({{"model", "a/b"}, {"processes", "9"}, {"repeats", "2"}, {"timeout", "1m"}})) == "a/b");
  CHECK(case_id(typed({{"threads", "2"}, {"model", "a/b"}, {"batch", "8"}})) == "a/b batch=8 threads=2");
  CHECK(case_id(typed({{"model", "m"}, {"text", "ab"}, {"text", "c"}})) !=
        case_id(typed({{"model", "m"}, {"text", "a"}, {"text", "bc"}})));
}

TEST_CASE("a value that a flag cannot take is refused with what it can take", "[protocol]") {
  const auto refusal = [](const char* name, const char* value) {
    return test::error_of(Fault::input, [&] { typed({{"model", "m"}, {name, value}}); });
  };
  for (const char* number : {"0", "-1", "1.5", "two", "", "99999999999"}) {
    CHECK_THAT(refusal("threads", number), ContainsSubstring("whole number from 1"));
  }
  CHECK_THAT(refusal("cache", "tepid"), ContainsSubstring("warm, cold"));
  CHECK_THAT(refusal("timeout", "soon"), ContainsSubstring("90s"));
  CHECK_THAT(refusal("text", "\xff"), ContainsSubstring("UTF-8"));
  CHECK_THAT(refusal("task", "reverse-dictionary"), ContainsSubstring("--candidates"));
}

TEST_CASE("a vector travels as base64 of little-endian float32", "[protocol]") {
  // base64.b64encode(struct.pack("<2f", 1, -2.5))
  const Json json = Answer{.output = {.vector = {1, -2.5}}};
  CHECK(json["output"]["vector"] == "AACAPwAAIMA=");
  CHECK(json.get<Answer>().output.vector == std::vector<float>{1, -2.5});
  CHECK_THROWS_AS(Json::parse(R"({"output": {"vector": "AADAfw=="}})").get<Answer>(), NotANumber);
}

TEST_CASE("lines come out whole however they were cut on the way", "[protocol]") {
  LineBuffer lines;
  lines.append("on");
  CHECK_FALSE(lines.take());
  lines.append("e\ntwo\nth");
  CHECK(lines.take() == "one");
  CHECK(lines.take() == "two");
  CHECK_FALSE(lines.take());
  lines.append("ree\n");
  CHECK(lines.take() == "three");
}
