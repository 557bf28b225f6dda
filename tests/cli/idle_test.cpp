#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/units.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::run_program;
using test::test_worker;

TEST_CASE("--idle pauses before each timed call, in few passes, and another pause is not comparable", "[cli]") {
  const test::Scratch folder;
  const auto run_with = [&](const std::string& idle, const std::string& out, const std::string& effort) {
    return run_program(folder, {"--worker", test_worker(), "--text", "a", "--text", "b", "--processes", "1", "--idle",
                                idle, "--out", out, effort});
  };
  const auto paused = run_with("0.6", "long", "--timeout=1h");
  REQUIRE(paused.code == 0);
  CHECK_THAT(paused.out, ContainsSubstring("after a pause of 600 ms"));
  const auto result = read_json(folder / "long/run.json", Fault::input)["cases"][0];
  CHECK(result["id"].get<std::string>().find(" idle=600ms") != std::string::npos);
  CHECK(result["elapsed_ns"] > 1.2e9);
  for (const auto& sentence : result["sentences"]) CHECK(sentence["samples_ns"][0].size() == 1);

  REQUIRE(run_with("1ms", "short", "--repeats=2").code == 0);
  const auto compared = run_program(folder, {"compare", "short", "long"});
  CHECK(compared.code == 4);
  CHECK_THAT(compared.out, ContainsSubstring("idle: 1ms → 600ms"));

  CHECK_THAT(run_with("1ms,2ms", "swept", "--repeats=2").out, ContainsSubstring("for each 100 ms of pause"));
  CHECK(run_with("1h", "late", "--timeout=200ms").code == 3);
}
