#include <csignal>
#include <fstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using test::run_program;

namespace {

/// It has 32 positions.
std::string small_model() { return fs::absolute("tests/fixtures/models/bert-mlm"); }

/// The process, other than the front end, that has `word` among its arguments; 0 if there is none.
pid_t worker_with(const std::string& word) {
  for (const auto& entry : fs::directory_iterator("/proc")) {
    std::string words;
    getline(std::ifstream(entry.path() / "cmdline"), words);
    if (words.find("wisdom-micro-") != std::string::npos && words.find(word) != std::string::npos) {
      return std::stoi(entry.path().filename());
    }
  }
  return 0;
}

}  // namespace

TEST_CASE("micro prints Google Benchmark's JSON alone, and names the model and the threads", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(
      folder, {"micro", "--model", "demo", "--threads", "1", "--benchmark_format=json", "--benchmark_out=out.json",
               "--benchmark_min_time=2x", "--benchmark_repetitions=2", "--benchmark_filter=tokenize|:8/|decode"});
  REQUIRE(outcome.code == 0);
  const auto document = Json::parse(outcome.out);
  CHECK(document.at("context").at("model") == "demo (generated, random weights)");
  CHECK(document.at("context").at("threads") == "1");
  CHECK(document.at("benchmarks") == read_json(folder / "out.json", Fault::input).at("benchmarks"));
  int repetitions = 0;
  for (const auto& row : document.at("benchmarks")) repetitions += row.at("run_type") == "iteration" ? 1 : 0;
  CHECK(repetitions == 3 * 2);
}

TEST_CASE("micro has a forward loop for each length that the model takes", "[cli]") {
  const auto outcome = run_program({}, {"micro", "--model", small_model(), "--benchmark_list_tests"});
  CHECK(outcome.code == 0);
  CHECK(outcome.out ==
        "tokenize/process_time/real_time\n"
        "forward/tokens:8/process_time/real_time\n"
        "forward/tokens:16/process_time/real_time\n"
        "forward/tokens:32/process_time/real_time\n"
        "decode/process_time/real_time\n");
}

TEST_CASE("micro names no length for a pair, which it cannot repeat or cut", "[cli]") {
  const std::string model = fs::absolute("tests/fixtures/models/bert-classifier");
  const auto outcome =
      run_program({}, {"micro", "--model", model, "--text", "tea", "--text-pair", "milk", "--benchmark_list_tests"});
  CHECK(outcome.code == 0);
  CHECK(outcome.out ==
        "tokenize/process_time/real_time\n"
        "forward/process_time/real_time\n"
        "decode/process_time/real_time\n");
}

TEST_CASE("micro runs nothing with a flag that it cannot use", "[cli]") {
  const auto* flag =
      GENERATE("--bogus", "--processes=2", "--benchmark_bogus", "--benchmark_format=xml", "--benchmark_min_time=soon",
               "--benchmark_repetitions=0", "--benchmark_filter=nothing", "--benchmark_out=absent/out.json");
  INFO(flag);
  const auto outcome = run_program({}, {"micro", "--model", small_model(), flag});
  CHECK(outcome.code == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, ContainsSubstring("error: "));
}

TEST_CASE("micro tells a model that isn't there from one that cannot run", "[cli]") {
  CHECK(run_program({}, {"micro", "--model", "./absent"}).code == 2);
  const auto outcome = run_program({}, {"micro", "--model", small_model(), "--task", "translation"});
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("translation is not implemented"));
}

TEST_CASE("micro's worker ends with the front end", "[cli]") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const test::Scratch folder;
  const auto out = "--benchmark_out=" + (folder / "out.json").string();
  test::Program program(folder, {"micro", "--model", small_model(), "--benchmark_min_time=500s", out});
  test::eventually([&] { return fs::exists(folder / "out.json"); });
  const auto worker = worker_with(out);
  REQUIRE(worker != 0);
  program.signal(signal);
  CHECK(program.wait().code == (signal == SIGINT ? 130 : -SIGKILL));
  test::eventually([&] { return !test::is_alive(worker); });
}

TEST_CASE("export writes a run to stdout or a file, and never over its record", "[cli]") {
  const test::Scratch folder;
  REQUIRE(
      run_program(folder, {"--worker", test::test_worker(), "--processes", "2", "--repeats", "1", "--out", "r"}).code ==
      0);
  const auto outcome = run_program(folder, {"export", "r"});
  CHECK(outcome.code == 0);
  CHECK(Json::parse(outcome.out).at("benchmarks").at(0).at("repetitions") == 2);
  CHECK(run_program(folder, {"export", "r/run.json", "--format", "csv", "--out", "new/run.csv"}).code == 0);
  CHECK_THAT(read_file(folder / "new/run.csv", Fault::input), StartsWith("case,status,"));
  CHECK(run_program(folder, {"export", "r", "--out", "r/run.json"}).code == 2);
  CHECK(run_program(folder, {"export", "r", "--format", "xml"}).code == 2);
  CHECK(run_program(folder, {"export", "new/run.csv"}).code == 2);
}

TEST_CASE("export exits with 3 for a run whose case failed, and says which", "[cli]") {
  const test::Scratch folder;
  REQUIRE(run_program(folder, {"--worker", "false", "--out", "r"}).code == 3);
  const auto outcome = run_program(folder, {"export", "r"});
  CHECK(outcome.code == 3);
  CHECK(Json::parse(outcome.out).at("benchmarks").empty());
  CHECK_THAT(outcome.err, ContainsSubstring("false has no figures: failed in startup"));
}
