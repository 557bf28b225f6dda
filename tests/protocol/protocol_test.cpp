#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "wisdom/core/json.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/lines.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/protocol/profile.hpp"
#include "wisdom/settings/settings.hpp"

using namespace wisdom;
using namespace wisdom::protocol;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a vector travels as base64 of little-endian float32", "[protocol]") {
  // base64.b64encode(struct.pack("<2f", 1, -2.5))
  const Json json = Answer{.output = Vector{{1, -2.5}}};
  CHECK(json["output"]["vector"] == "AACAPwAAIMA=");
  CHECK(json.get<Answer>().output == Output(Vector{{1, -2.5}}));
  CHECK_THROWS_AS(Json::parse(R"({"output": {"vector": "AADAfw=="}})").get<Answer>(), NotANumber);
}

TEST_CASE("an answer with every kind of prediction at once is kept whole", "[protocol]") {
  const auto sent = Json::parse(R"({"output": {"labels": ["a", "b"], "scores": [0.75, 0.25], "text": "",
      "token_labels": ["O"], "token_scores": [0.5], "vector": "AACAPwAAIMA="}})");
  const auto answer = sent.get<Answer>();
  CHECK(answer.output.predictions() == std::vector<Prediction>{Ranking{{"a", "b"}, {0.75, 0.25}},
                                                               TokenLabels{{"O"}, {0.5}}, Text(), Vector{{1, -2.5}}});
  CHECK(Json(answer) == sent);
}

TEST_CASE("empty lists of labels are no prediction", "[protocol]") {
  const auto answer = Json::parse(R"({"output": {"labels": [], "token_labels": [], "text": null}})").get<Answer>();
  CHECK(answer.output.empty());
  CHECK(Json(answer) == Json::object());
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

TEST_CASE("CPU time adds up over messages, and is absent once any calls lack it", "[protocol]") {
  const auto with = Json::parse(R"({"samples_ns": [9], "cpu_time_ns": 17})").get<Samples>();
  Samples all;
  all.append(with);
  all.append(with);
  CHECK(all.cpu_time == Duration(34));
  all.append(Json::parse(R"({"samples_ns": [9]})").get<Samples>());
  all.append(with);
  CHECK_FALSE(all.cpu_time);
}
