#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

TEST_CASE("--version names the engines", "[cli]") {
  const auto outcome = test::run_program(test::Scratch(), {"--version"});
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, StartsWith("wisdom-bench ") && ContainsSubstring("\nengines: libtorch, ") &&
                              ContainsSubstring("transformers (Python)"));
}

TEST_CASE("doctor tells what is missing or unwritable, and shows no credential", "[cli]") {
  const test::Scratch folder;
  const test::Variable token("HF_TOKEN", "hf_secret");
  const test::Variable endpoint("HF_ENDPOINT", "https://me:secret@127.0.0.1:9/secret");
  const test::Variable cache("HF_HUB_CACHE", folder.write("file", "") / "hub");
  const auto outcome = test::run_program(folder, {"doctor", "--python", "./absent", "--json"});
  REQUIRE(outcome.code == 0);
  const auto json = Json::parse(outcome.out);
  CHECK(json["backends"]["libtorch"]["ready"] == true);
  CHECK_THAT(json["backends"]["libtorch"]["versions"]["libtorch"].get<std::string>(), StartsWith("2."));
  CHECK(json["backends"]["transformers"]["ready"] == false);
  CHECK_THAT(json["backends"]["transformers"]["problem"].get<std::string>(), ContainsSubstring("./absent"));
  CHECK(json["caches"]["models"]["writable"] == false);
  CHECK(json["caches"]["own"]["writable"] == true);
  CHECK(json["hub"]["endpoint"] == "https://127.0.0.1:9");
  CHECK(json["hub"]["has_token"] == true);
  CHECK_THAT(outcome.out, !ContainsSubstring("secret"));
  CHECK_FALSE(fs::exists(folder / "cache"));

  CHECK_THAT(test::run_program(folder, {"doctor", "--python", "false"}).out,
             ContainsSubstring("false does not answer as Python") && ContainsSubstring("Set HF_HUB_CACHE") &&
                 ContainsSubstring("a token is set") && !ContainsSubstring("secret"));
}
