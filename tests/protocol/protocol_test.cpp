#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/lines.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/protocol/profile.hpp"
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

TEST_CASE("a number that its field cannot hold is refused, and never read as another", "[protocol]") {
  const auto check_field = [](auto body, const std::string& text) {
    const auto at = text.find('#');
    CHECK_NOTHROW(Json::parse(std::string(text).replace(at, 1, "1.0")).get_to(body));
    for (const char* number : {"1e30", "-1e30", "18446744073709551615", "1.5"}) {
      INFO(text << " with " << number);
      CHECK_THROWS_WITH(Json::parse(std::string(text).replace(at, 1, number)).get_to(body),
                        ContainsSubstring("no whole number"));
    }
  };
  check_field(Answer(), R"({"token_ids": [1, #]})");
  check_field(Answer(), R"({"output_tokens": #})");
  check_field(ModelInfo(), R"({"parameters": #})");
  check_field(InferRequest(), R"({"batches": [], "passes": #})");
  check_field(Samples(),
              R"({"samples_ns": [9], "generation_ns": {"first_token": [1], "last_token": [9]}, "steps": [#]})");
  check_field(Tensor(), R"({"dtype": "int8", "shape": [#], "data": "AA=="})");
  check_field(Settings(), R"({"threads": #})");
  check_field(Span(), R"({"name": "a", "ns": 1, "count": #})");
  check_field(Usage(), R"({"cpu_ns": #})");
  CHECK_THROWS_WITH(Json({{"reference_rank", 4'294'967'297}}).get<Answer>(), ContainsSubstring("to 2147483647"));
  CHECK_THROWS_WITH(Json({{"unknown_tokens", -1}}).get<Answer>(), "unknown_tokens is below 0");
}

TEST_CASE("samples whose elapsed time no record could hold are refused", "[protocol]") {
  auto samples = Json::parse(R"({"samples_ns": [9], "elapsed_ns": 1000000000000000000})").get<Samples>();
  CHECK_THROWS_WITH(samples.append(Samples(samples)), ContainsSubstring("elapsed_ns adds up"));
}
