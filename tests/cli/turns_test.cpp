#include <algorithm>
#include <csignal>
#include <set>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/system/yardstick.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using record::Status;
using test::run_program;
using test::test_worker;

namespace {

std::string calls_in(const test::Scratch& folder) { return read_file(folder / "calls.txt", Fault::input); }

std::vector<std::string> run_of(const std::vector<std::string>& orders, std::vector<std::string> words) {
  for (const auto& one : orders) words.insert(words.end(), {"--worker", test_worker(one)});
  words.insert(words.end(), {"--text", "a", "--out", "out"});
  return words;
}

std::string sorted(std::string text) {
  std::ranges::sort(text);
  return text;
}

/// Its worker is slow for as many starts as the file `slow` has lines.
void write_flaky_suite(const test::Scratch& folder) {
  folder.write("flaky.sh", fmt::format("if [ -s slow ]; then sed -i 1d slow; exec {}; fi; exec {}",
                                       test_worker("sleep=forward:60"), test_worker("sleep=forward:10")));
  const Json cases{{{"id", "flaky"}, {"worker", "sh flaky.sh"}}, {{"id", "steady"}, {"worker", test_worker()}}};
  folder.write("suite.json", Json{{"cases", cases}, {"defaults", {{"text", "a"}, {"repeats", 1}}}}.dump());
}

}  // namespace

TEST_CASE("the cases of a run take turns process by process, and a failure leaves the others whole", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, run_of({"say=startup:1", "say=startup:2 crash=config", "say=startup:3"},
                                                  {"--processes", "3", "--retries", "1"}));
  CHECK(outcome.code == 3);
  const auto calls = calls_in(folder);
  CHECK(calls.substr(0, 3) == "123");
  CHECK(sorted(calls.substr(3, 3)) == "123");
  CHECK(sorted(calls.substr(6)) == "13");
  const auto run = record::read_run(folder / "out");
  CHECK(run.cases.at(2).processes.size() == 3);
  CHECK(run.cases.at(1).attempts.size() == 1);
}

TEST_CASE("in a suite the cases of one model take turns, and other models wait", "[cli]") {
  const test::Scratch folder;
  const auto entry = [](int number, const char* model) {
    return Json{{"model", model}, {"worker", test_worker(fmt::format("say=startup:{}", number))}, {"processes", 2}};
  };
  for (const char* name : {"a", "b"}) fs::copy("tests/fixtures/models/bert-mlm", folder / name);
  folder.write("suite.json", Json{{"cases", {entry(1, "a"), entry(2, "b"), entry(3, "a")}}}.dump());
  CHECK(run_program(folder, {"suite", "suite.json"}).code == 0);
  CHECK((calls_in(folder) == "131322" || calls_in(folder) == "133122"));
}

TEST_CASE("no case or side has the same place in every other round, where a disturbance might keep finding it",
          "[cli]") {
  constexpr std::size_t kRounds = 64;
  const auto one = test_worker("say=startup:1");
  const auto other = test_worker("say=startup:2");
  for (auto words : std::vector<std::vector<std::string>>{{"ab", "--worker", one, "--vs", "worker=" + other},
                                                          {"--worker", one, "--worker", other}}) {
    const test::Scratch folder;
    words.insert(words.end(), {"--text", "a", "--repeats", "1", "--processes", std::to_string(kRounds)});
    run_program(folder, words);
    const auto calls = calls_in(folder);
    REQUIRE(calls.size() == 2 * kRounds);
    std::set<std::string> blocks;
    for (std::size_t at = 0; at < calls.size(); at += 8) {
      blocks.insert(calls.substr(at, 8));
      if (words[0] == "ab") CHECK(sorted({calls[at], calls[at + 2], calls[at + 4], calls[at + 6]}) == "1122");
    }
    // By chance, fewer come once in about 3 million runs.
    CHECK(blocks.size() > 2);
  }
}

TEST_CASE("a case's timeout stands still while the others have their turns", "[cli]") {
  const test::Scratch folder;
  run_program(folder, run_of({"", "hang=inference"}, {"--processes", "2", "--repeats", "1", "--timeout", "2s"}));
  const auto run = record::read_run(folder / "out");
  CHECK(run.cases.at(0).status == Status::ok);
  CHECK(run.cases.at(0).elapsed < run.cases.at(1).elapsed);
  CHECK(run.cases.at(1).status == Status::timeout);
}

TEST_CASE("an interrupt keeps the processes of every case that had begun", "[cli]") {
  const test::Scratch folder;
  test::Program program(folder, run_of({"", "say=startup:2 hang=config", "sleep=config:1"}, {"--repeats", "1"}));
  test::eventually([&] { return fs::exists(folder / "calls.txt"); });
  program.signal(SIGINT);
  CHECK(program.wait().code == 130);
  const auto run = record::read_run(folder / "out");
  CHECK(run.cases.at(0).status == Status::interrupted);
  CHECK(run.cases.at(0).processes.size() == 1);
  CHECK(run.cases.at(2).status == Status::not_run);
}

TEST_CASE("under --paired any number of cases take turns call by call, forwards and backwards", "[cli]") {
  const test::Scratch folder;
  const auto side = [](int number) { return fmt::format("sleep=forward:160 say=forward:{}", number); };
  CHECK(run_program(folder, run_of({side(1), side(2), "crash=config", side(4)},
                                   {"--paired", "--processes", "2", "--repeats", "2"}))
            .code == 3);
  // In each round: the first inferences, a pass to warm up, and two timed passes.
  const auto calls = calls_in(folder);
  REQUIRE(calls.size() == 24);
  for (const auto& round : {calls.substr(0, 12), calls.substr(12)}) {
    const auto order = round.substr(0, 3);
    CHECK(sorted(order) == "124");
    CHECK(round == fmt::format("{0}{0}{0}{1}", order, std::string(order.rbegin(), order.rend())));
  }
  const auto run = record::read_run(folder / "out");
  CHECK(run.cases.at(0).paired_run.value() == run.cases.at(3).paired_run);
  CHECK(run.cases.at(3).processes.size() == 2);
}

TEST_CASE("--paired refuses what it could not measure fairly", "[cli]") {
  for (const auto& flags : std::vector<std::vector<std::string>>{
           {"--paired"}, {"--paired", "--idle", "1ms,2ms"}, {"--paired", "--cache", "warm,all-cold"}}) {
    const auto outcome = run_program({}, run_of({""}, flags));
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring("--paired"));
  }
}

TEST_CASE("a suite with a baseline measures a suspect again, and fails only if it is slow again", "[cli]") {
  const test::Scratch folder;
  write_flaky_suite(folder);
  REQUIRE(run_program(folder, {"suite", "suite.json", "--out", "base"}).code == 0);
  const auto with_slow_starts = [&](std::size_t count, std::vector<std::string> words) {
    folder.write("slow", std::string(count, '\n'));
    words.insert(words.begin(),
                 {"suite", "suite.json", "--baseline", "base", "--threshold", "100%", "--out", "new", "--overwrite"});
    return run_program(folder, words);
  };
  const auto once = with_slow_starts(6, {});
  CHECK(once.code == 0);
  CHECK_THAT(once.out, ContainsSubstring("it was measured again, since the first time gave latency +"));
  const auto run = record::read_run(folder / "new");
  CHECK(run.cases.at(0).processes.size() == 12);

  CHECK(with_slow_starts(100, {}).code == 1);
  CHECK(read_json(folder / "new/comparison.json", Fault::input)["cases"][0]["id"] == "flaky");
  CHECK(run_program(folder, {"suite", "suite.json", "--baseline", "new/", "--out", "new", "--resume"}).code == 2);
  const auto resumed = run_program(
      folder, {"suite", "suite.json", "--baseline", "base", "--out", "new", "--resume", "--threshold", "100%"});
  CHECK(resumed.code == 1);
  CHECK_THAT(resumed.out, ContainsSubstring("it was measured again"));
  CHECK_THAT(resumed.err, !ContainsSubstring("Measuring again"));
  CHECK(with_slow_starts(100, {"--only", "steady"}).code == 0);
  CHECK(run_program(folder, {"suite", "suite.json", "--strict"}).code == 2);
  CHECK(run_program(folder, {"suite", "suite.json", "--baseline", "nowhere"}).code == 2);
}

TEST_CASE("each reading of the yardstick between passes is followed by a call that is not timed", "[cli]") {
  if (!system::has_yardstick()) SKIP("this processor lacks AVX2");
  const test::Scratch folder;
  run_program(folder, run_of({"sleep=forward:160 say=forward:1"}, {"--processes", "1", "--repeats", "3"}));
  const auto result = record::read_run(folder / "out").cases.at(0);
  CHECK(result.yardstick_version == system::kYardstickVersion);
  CHECK(result.processes.at(0).yardstick.size() == 4);
  CHECK(result.sentences.at(0).samples.at(0).size() == 3);
  // With the first inference, and one to warm up.
  CHECK(calls_in(folder).size() == 8);
}
