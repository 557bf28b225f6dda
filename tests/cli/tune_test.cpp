#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::run_program;
using test::test_worker;

namespace {

std::vector<std::string> tune_among(const std::vector<std::string>& orders, std::vector<std::string> words = {}) {
  words.insert(words.begin(), {"tune", "--worker", test_worker(orders.front()), "--text", "a", "--threads", "1",
                               "--repeats", "1", "--out", "out"});
  for (const auto& one : std::span(orders).subspan(1))
    words.insert(words.end(), {"--try", "worker=" + test_worker(one)});
  return words;
}

std::string fate_of(const Json& found, std::string_view orders) {
  for (const auto& one : found["ranking"]) {
    if (one["name"] == "worker=" + test_worker(orders)) return one["fate"];
  }
  return "";
}

}  // namespace

TEST_CASE("tune confirms the fastest that runs and keeps its budget, and report rebuilds its page", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(
      folder, tune_among({"sleep=forward:160", "sleep=forward:20", "crash=checkpoint", "hold=checkpoint:200"},
                         {"--budget", "memory=100MB", "--json"}));
  REQUIRE(outcome.code == 0);
  const auto found = Json::parse(outcome.out);
  CHECK(fate_of(found, "sleep=forward:20") == "winner");
  CHECK(fate_of(found, "crash=checkpoint") == "failed");
  CHECK(fate_of(found, "hold=checkpoint:200") == "over_budget");
  CHECK(found["best"]["interval"][0] > 1);
  CHECK(found["best"]["agreement"] == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("too few to vouch") && ContainsSubstring("needs no conversion"));
  CHECK(run_program(folder, {"compare", "out/b", "out/a"}).code != 2);

  const auto page = read_file(folder / "out/report.html", Fault::input);
  CHECK_THAT(page, ContainsSubstring("Speed against agreement"));
  fs::remove(folder / "out/report.html");
  CHECK(run_program(folder, {"report", "out"}).code == 0);
  CHECK(read_file(folder / "out/report.html", Fault::input) == page);
  CHECK_THAT(read_file(folder / "out/best/README.md", Fault::input),
             ContainsSubstring("there is no model.py: switch to the worker") && !ContainsSubstring("pip install"));
}

TEST_CASE("tune says so when nothing beats the baseline", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, tune_among({"sleep=forward:2", "sleep=forward:60"}));
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("Nothing beats what you have") && ContainsSubstring("too far behind"));
  CHECK(!fs::exists(folder / "out/best"));
}

TEST_CASE("where the baseline breaks a budget, the best that keeps it wins, though it is slower", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(
      folder, tune_among({"sleep=forward:2 hold=checkpoint:200", "sleep=forward:60"}, {"--budget", "memory=100MB"}));
  CHECK_THAT(outcome.out, ContainsSubstring("times slower") && ContainsSubstring("Yours is out of the race"));
  CHECK(fs::exists(folder / "out/best/README.md"));
}

TEST_CASE("an interrupted tune gives its ranking so far, and no winner", "[cli]") {
  const test::Scratch folder;
  test::Program program(folder, tune_among({"sleep=forward:60", "sleep=forward:2", "say=config:1 hang=checkpoint"}));
  test::eventually([&] { return fs::exists(folder / "calls.txt"); });
  program.signal(SIGINT);
  const auto outcome = program.wait();
  CHECK(outcome.code == 130);
  CHECK_THAT(outcome.out, ContainsSubstring("unconfirmed"));
  CHECK(read_json(folder / "out/run.json", Fault::input)["cases"].size() == 2);
  CHECK(!fs::exists(folder / "out/best"));
}

TEST_CASE("tune refuses what would be no fair race, before it measures", "[cli]") {
  const test::Scratch folder;
  for (const auto& [flag, value, message] :
       std::initializer_list<std::array<const char*, 3>>{{"--try", "batch=8", "the same work"},
                                                         {"--try", "text=b", "the same work"},
                                                         {"--try", "threads", "threads=1,2"},
                                                         {"--try", "threads=2,x", "threads"},
                                                         {"--goal", "speed", "first_answer"},
                                                         {"--processes", "3", "--processes"}}) {
    const auto outcome = run_program(folder, tune_among({"say=startup:1"}, {flag, value}));
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(message));
  }
  CHECK(!fs::exists(folder / "calls.txt"));
}
