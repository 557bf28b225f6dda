#include "run_graph.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "support/prediction.hpp"
#include "support/prerequisites.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/protocol/answer.hpp"

namespace wisdom::test {

std::string fixture(const std::string& name) { return fs::absolute("tests/fixtures/graphs") / name; }

std::vector<float> Ran::vector(std::size_t sentence) const {
  const auto answer = result.at("sentences").at(sentence).get<protocol::Answer>();
  return prediction<protocol::Vector>(answer).values;
}

Ran run_briefly(Words words, int code) {
  skip_without_onnxruntime_for(words);
  const Scratch folder;
  words.insert(words.end(), {"--processes", "1", "--repeats", "1", "--threads", "1", "--out", "out"});
  Ran ran{run_program(folder, words)};
  INFO(ran.outcome.out + ran.outcome.err);
  REQUIRE(ran.outcome.code == code);
  if (fs::exists(folder / "out/run.json"))
    ran.result = read_json(folder / "out/run.json", Fault::input).at("cases").at(0);
  return ran;
}

void check_near(const std::vector<float>& values, const Json& expected, double tolerance) {
  REQUIRE(values.size() == expected.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    REQUIRE_THAT(values[at], Catch::Matchers::WithinAbs(expected.at(at).get<double>(), tolerance));
  }
}

}  // namespace wisdom::test
