#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/cases.hpp"
#include "support/prerequisites.hpp"
#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/file.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using test::made_up_case;
using test::run_program;
using test::test_worker;

namespace {

void store(const test::Scratch& folder, const std::string& name, const std::vector<record::Case>& cases) {
  make_folder(folder / name);
  metrics::write_run(record::Run{.cases = cases}, folder / name / "run.json");
}

}  // namespace

TEST_CASE("compare exits as the contract says", "[cli]") {
  const test::Scratch folder;
  const auto base = made_up_case();
  auto other_threads = base;
  other_threads.settings.threads = 1;
  auto broken = base;
  broken.id = "new", broken.status = record::Status::failed, broken.failure = {"config", "bad"};
  store(folder, "base", {base});
  store(folder, "slow", {test::with_latency_times(1.5), broken});
  store(folder, "threads", {other_threads, broken});
  store(folder, "broken", {base, broken});
  store(folder, "few", {made_up_case(2)});
  folder.write("cut.json", read_file(folder / "base/run.json", Fault::input).substr(0, 500));
  const auto code = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"compare", "base"});
    return run_program(folder, words).code;
  };
  CHECK(code({"base/run.json", "--strict"}) == 0);
  CHECK(code({"slow"}) == 1);
  CHECK(code({"--budget", "load=100ms", "base"}) == 1);
  CHECK(code({"cut.json"}) == 2);
  CHECK(code({}) == 2);
  CHECK(code({"broken", "--strict"}) == 3);
  CHECK(code({"threads"}) == 4);
  CHECK(code({"few"}) == 0);
  CHECK(code({"few", "--strict"}) == 5);
}

TEST_CASE("compare leads with its verdict, and writes every format on request", "[cli]") {
  const test::Scratch folder;
  store(folder, "base", {made_up_case()});
  store(folder, "new", {test::with_latency_times(1.5)});
  CHECK_THAT(run_program(folder, {"compare", "base", "new"}).out, StartsWith("regression: latency +50%"));
  CHECK(Json::parse(run_program(folder, {"compare", "base", "new", "--json", "--out", "out"}).out)["verdict"] ==
        "regression");
  for (const std::string extension : {"html", "md", "xml", "json"}) {
    CHECK_THAT(read_file(folder / ("out/comparison." + extension), Fault::input), ContainsSubstring("latency +50%"));
  }
}

TEST_CASE("run fails on a budget, and saves its results all the same", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, {"--worker", test_worker("sleep=checkpoint:20"), "--processes", "1",
                                            "--budget", "load=10ms", "--out", "out"});
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, ContainsSubstring("over its budget of 10.0 ms"));
  CHECK(fs::exists(folder / "out/run.json"));
}

TEST_CASE("ab stops as soon as it is clear, and compare repeats its verdict", "[cli]") {
  const test::Scratch folder;
  const auto live =
      run_program(folder, {"ab", "--worker", test_worker(), "--vs", "worker=" + test_worker("hold=prepare:40"),
                           "--text", "a", "--repeats", "2", "--threshold", "memory=50%", "--out", "out", "--json"});
  CHECK(live.code == 1);
  const auto comparison = Json::parse(live.out)["cases"][0];
  CHECK(comparison["figures"][2]["verdict"] == "regression");
  CHECK(comparison["figures"][2]["threshold"] == 0.5);
  // All 11 pairs point one way with a chance of 1 in 2,048, the first that 3 figures and up to 200 pairs allow.
  CHECK(comparison["processes"]["new"] == 11);
  CHECK(run_program(folder, {"compare", "out/a", "out/b", "--json"}).out == live.out);
}

TEST_CASE("ab takes turns in the order ABBA, whichever side leads", "[cli]") {
  const test::Scratch folder;
  const auto side = [](int number) { return test_worker(fmt::format("sleep=forward:80 say=forward:{}", number)); };
  run_program(folder, {"ab", "--worker", side(1), "--vs", "worker=" + side(2), "--text", "a", "--text", "b",
                       "--repeats", "2", "--processes", "2"});
  // In each pair: the first inferences, a pass to warm up each, and two passes of two turns.
  const auto calls = read_file(folder / "calls.txt", Fault::input);
  REQUIRE(calls.size() == 28);
  for (const auto& pair : {calls.substr(0, 14), calls.substr(14)})
    CHECK((pair == "12112212212112" || pair == "21221121121221"));
}

TEST_CASE("ab evicts files that both sides use before each of them loads", "[cli]") {
  test::skip_without_eviction();
  const test::Scratch folder;
  run_program(folder, {"ab", "--model", "demo", "--vs", "cache=cold", "--text", "a", "--repeats", "1", "--processes",
                       "2", "--out", "out"});
  for (const auto run = record::read_run(folder / "out/a"); const auto& process : run.cases.at(0).processes)
    CHECK(process.resident_share > 0.95);
  for (const auto run = record::read_run(folder / "out/b"); const auto& process : run.cases.at(0).processes)
    CHECK(process.resident_share < 0.05);
}

TEST_CASE("a stopped worker is never left behind", "[cli]") {
  const test::Scratch folder;
  folder.write("side.sh", "if [ -e first.pid ]; then touch second.started; sleep 600; fi; echo $$ >first.pid; exec " +
                              test_worker());
  test::Program program(folder, {"ab", "--worker", "sh side.sh", "--out", "out"});
  test::eventually([&] { return fs::exists(folder / "second.started"); });
  const auto pid = std::stoi(read_file(folder / "first.pid", Fault::input));
  test::eventually(
      [&] { return read_file(fmt::format("/proc/{}/stat", pid), Fault::input).find(") T") != std::string::npos; });
  const int signal = GENERATE(SIGINT, SIGKILL);
  program.signal(signal);
  CHECK(program.wait().code == (signal == SIGINT ? 130 : -SIGKILL));
  test::eventually([&] { return !test::is_alive(pid); });
  if (signal == SIGINT) CHECK(record::read_run(folder / "out/a").cases.at(0).status == record::Status::interrupted);
}

TEST_CASE("ab refuses to vary a pause, which both sides would sit through", "[cli]") {
  const auto outcome = run_program({}, {"ab", "--worker", test_worker(), "--vs", "idle=5ms"});
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, Catch::Matchers::ContainsSubstring("cannot vary --idle"));
}

TEST_CASE("ab refuses a time limit that a fixed number of pairs would ignore", "[cli]") {
  const auto outcome = run_program({}, {"ab", "--worker", test_worker(), "--processes", "2", "--time-limit", "1s"});
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("cannot obey both"));
}

TEST_CASE("ab goes on until it has settled a tail that its first pairs only hint at", "[cli]") {
  const test::Scratch folder;
  const auto live = run_program(folder, {"ab", "--worker", test_worker("sleep=forward:1"), "--vs",
                                         "worker=" + test_worker("sleep=forward:1 stall=forward:60"), "--text", "a",
                                         "--threshold", "latency=40%", "--threshold", "load=900%"});
  CHECK(live.code == 1);
  CHECK_THAT(live.out, StartsWith("regression: mean +"));
}
