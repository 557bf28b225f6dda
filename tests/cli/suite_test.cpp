#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>
#include <sys/resource.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/file.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::run_program;
using test::test_worker;

namespace {

/// A suite in a folder of its own, whose cases write their names to `starts` as they begin.
class SuiteFixture {
 protected:
  SuiteFixture() { folder.write("suite/worker.sh", "echo $1 >>../starts; shift; exec " + test_worker("\"$@\"")); }

  void add(const std::string& name, const std::string& orders = "", const Json& more = Json::object()) {
    auto& entry =
        suite["cases"].emplace_back(Json{{"name", name}, {"worker", fmt::format("sh worker.sh {} {}", name, orders)}});
    entry.update(more);
  }

  std::vector<std::string> words(const std::vector<std::string>& more, const std::string& out = "out") const {
    folder.write("suite/suite.json", suite.dump());
    std::vector<std::string> all{"suite", "suite/suite.json", "--out", out};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  test::Outcome run(const std::vector<std::string>& more = {}) const { return run_program(folder, words(more)); }

  /// Since the last call.
  std::string starts() const {
    auto names = fs::exists(folder / "starts") ? read_file(folder / "starts", Fault::input) : "";
    fs::remove(folder / "starts");
    std::ranges::replace(names, '\n', ' ');
    return names;
  }

  std::vector<record::Case> cases(const std::string& out = "out") const { return record::read_run(folder / out).cases; }

  std::string statuses(const std::string& out = "out") const {
    std::string text;
    for (const auto& result : cases(out)) text += fmt::format("{}:{} ", result.id, name_of(result.status));
    return text;
  }

  test::Scratch folder;
  Json suite{{"defaults", {{"processes", 1}, {"repeats", 1}}}};
};

}  // namespace

TEST_CASE_METHOD(SuiteFixture, "a suite with every kind of trouble ends by itself, and a retry runs the troubled alone",
                 "[cli]") {
  add("good");
  add("hang", "hang=checkpoint", {{"timeout", 1}});
  add("crash", "crash=inference", {{"retries", 1}});
  add("hog", "hold=prepare:150", {{"memory-limit", "100MB"}});
  add("known", "refuse=config", {{"expect_failure", "not yet"}});
  add("last");
  suite["cases"].push_back(
      {{"name", "graph"}, {"model", fs::absolute("tests/fixtures/graphs/batch-1.onnx")}, {"batch", {1, 8}}});
  const auto outcome = run();
  CHECK(outcome.code == 3);
  CHECK(statuses() ==
        "good:ok hang:timeout crash:crashed hog:out_of_memory known:unsupported last:ok graph batch=1:ok graph "
        "batch=8:unsupported ");
  CHECK(starts() == "good hang crash crash hog known last ");
  CHECK_THAT(outcome.out, ContainsSubstring("run it again") && ContainsSubstring("Expected: not yet") &&
                              ContainsSubstring("only at batch=8"));
  CHECK_THAT(outcome.err, ContainsSubstring("[5/8 done in"));
  CHECK_THAT(read_file(folder / "out" / cases()[1].log_file.value(), Fault::input), ContainsSubstring("about to hang"));
  CHECK(std::distance(fs::recursive_directory_iterator(folder / "out/models"), {}) == 28);

  CHECK(run().code == 2);
  CHECK(run({"--resume"}).code == 3);
  CHECK(starts().empty());
  run({"--retry-failed", "--status", "out_of_memory", "--memory-limit", "1GB"});
  CHECK(starts() == "hog ");
  CHECK(cases()[3].status == record::Status::ok);
  CHECK(cases()[3].attempts.at(0).status == record::Status::out_of_memory);
  run({"--retry-failed", "--timeout", "1.1"});
  CHECK(starts() == "hang crash crash known ");
  CHECK(cases()[2].attempts.size() == 3);
  CHECK(cases()[6].attempts.empty());
  CHECK(cases()[7].attempts.size() == 1);
}

TEST_CASE_METHOD(SuiteFixture, "failed.json runs the failed cases, with their ids, from any directory", "[cli]") {
  add("good");
  add("bad", "", {{"batch", {1, 2}}, {"model", "model"}, {"labels", {{"family", "bert"}}}});
  CHECK(run().code == 3);
  fs::copy("tests/fixtures/models/bert-mlm", folder / "suite/model");
  const test::Scratch elsewhere;
  fs::copy(folder / "out/failed.json", elsewhere.path());
  CHECK(run_program(elsewhere, {"suite", "failed.json", "--out", folder / "again"}).code == 0);
  const auto again = cases("again");
  REQUIRE(again.size() == 2);
  CHECK(again[1].id == cases()[2].id);
  CHECK(again[1].labels.at("family") == "bert");

  CHECK(run_program(folder, {"merge", "out", "again", "--out", "merged"}).code == 0);
  CHECK(run_program(folder, {"suite", "out/failed.json", "--out", "out", "--retry-failed"}).code == 0);
  CHECK(cases().size() == 3);
  CHECK(cases()[0].id == "good");
  CHECK_FALSE(fs::exists(folder / "out/failed.json"));
  std::ignore = starts();
  CHECK(run({"--resume"}).code == 0);
  CHECK(starts().empty());
}

TEST_CASE_METHOD(SuiteFixture, "an expected failure doesn't fail the suite, and is pointed out once it passes",
                 "[cli]") {
  add("known", "crash=config", {{"expect_failure", "a known fault"}});
  add("mended", "", {{"expect_failure", "an old fault"}});
  const auto outcome = run();
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("mended is ok now: remove its expect_failure"));
}

TEST_CASE_METHOD(SuiteFixture, "resuming measures again what changed, and nothing else", "[cli]") {
  fs::copy("tests/fixtures/models/bert-mlm", folder / "suite/model");
  folder.write("suite/lines.txt", "one");
  add("same");
  add("inputs", "", {{"sentences", "lines.txt"}});
  add("model", "", {{"model", "model"}});
  add("setting");
  run({"--resume"});
  CHECK(starts() == "same inputs model setting ");
  folder.write("suite/lines.txt", "two");
  folder.write("suite/model/vocab.txt", "other");
  suite["cases"][0]["timeout"] = "1h";
  suite["cases"][3]["repeats"] = 2;
  add("new");
  CHECK_THAT(run({"--resume"}).err,
             ContainsSubstring("model files of 1 case changed") && ContainsSubstring("inputs of 2 cases changed"));
  CHECK(starts() == "inputs model setting new ");
}

TEST_CASE_METHOD(SuiteFixture, "an interrupt leaves the rest as not run, for --resume", "[cli]") {
  add("first");
  add("second", "", {{"worker", "sh second.sh"}});
  add("third");
  folder.write("suite/second.sh", "exec sh worker.sh second hang=config");
  test::Program program(folder, words({}));
  test::eventually([&] {
    return fs::exists(folder / "starts") && read_file(folder / "starts", Fault::input).ends_with("second\n");
  });
  program.signal(SIGINT);
  CHECK(program.wait().code == 130);
  CHECK(statuses() == "first:ok second:interrupted third:not_run ");
  folder.write("suite/second.sh", "exec sh worker.sh second");
  CHECK(run({"--resume"}).code == 0);
  CHECK(starts() == "first second second third ");
}

TEST_CASE_METHOD(SuiteFixture, "a write that fails stops the suite, and --resume goes on from there", "[cli]") {
  add("small");
  add("large", "", {{"repeats", 2000}});
  add("third");
  const auto command = words({});
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{30'000, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  test::Program program(folder, command);
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK_THAT(program.wait().err, ContainsSubstring("cannot write") && ContainsSubstring("--resume"));
  CHECK(run({"--resume"}).code == 0);
  CHECK(starts() == "small large large third ");
}

TEST_CASE_METHOD(SuiteFixture, "fifty kills at random moments lose no finished case and repeat none", "[cli]") {
  constexpr int kCases = 120;
  for (int number = 0; number < kCases; ++number) add(fmt::format("c{}", number));
  std::mt19937 random(2026);
  std::map<std::string, record::Case> finished;
  const auto note_saved_cases = [&] {
    std::error_code absent;
    for (const auto& file : fs::directory_iterator(folder / "out/cases", absent)) {
      if (file.path().extension() != ".json") continue;
      const auto run = record::read_run(file.path());
      finished.emplace(run.cases.at(0).id, run.cases.at(0));
    }
  };
  for (int kill = 0; kill < 50; ++kill) {
    test::Program program(folder, words({"--resume"}));
    // Most kills come while cases run; the others come while it starts, and so reads what it saved.
    if (random() % 5 > 0 && finished.size() < kCases) test::eventually([&] { return fs::exists(folder / "starts"); });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
    program.signal(SIGKILL);
    const auto said = program.wait().err;
    const auto started = " " + starts();
    for (const auto& [id, result] : finished) CHECK_THAT(started, !ContainsSubstring(fmt::format(" {} ", id)));
    note_saved_cases();
    for (int number = 0; number < kCases; ++number) {
      if (said.find(fmt::format(" c{}: ok", number)) != std::string::npos)
        CHECK(finished.contains(fmt::format("c{}", number)));
    }
  }
  REQUIRE(run({"--resume"}).code == 0);
  const auto all = cases();
  CHECK(all.size() == kCases);
  for (const auto& result : all) {
    if (finished.contains(result.id))
      CHECK(result.sentences.at(0).samples == finished[result.id].sentences.at(0).samples);
  }
}

TEST_CASE_METHOD(SuiteFixture, "shards merge into the whole, an empty one included", "[cli]") {
  add("a");
  add("b");
  for (const std::string index : {"1", "2", "3"})
    CHECK(run_program(folder, words({"--shard", index + "/3"}, index)).code == 0);
  CHECK(run_program(folder, {"merge", "1", "2", "3", "--out", "out"}).code == 0);
  CHECK(statuses() == "a:ok b:ok ");
  CHECK(run_program(folder, {"merge", "1", "3", "--out", "out"}).code == 2);
  CHECK(statuses() == "a:ok b:ok ");
  const auto partial = run_program(folder, {"merge", "1", "3", "--out", "out", "--overwrite"});
  CHECK(partial.code == 3);
  CHECK_THAT(partial.err, ContainsSubstring("missing or never ended: 2."));
  CHECK_FALSE(fs::exists(folder / "out/models"));
}

TEST_CASE_METHOD(SuiteFixture, "a shard stays one through a retry, and a killed one gives what it finished", "[cli]") {
  add("a", "", {{"model", "model"}});
  add("b");
  add("c", "", {{"model", "model"}, {"batch", 2}});
  add("d", "", {{"worker", "sh worker.sh b "}, {"batch", 2}, {"text", "hang"}});
  CHECK(run_program(folder, words({"--shard", "1/2"}, "1")).code == 3);
  fs::copy("tests/fixtures/models/bert-mlm", folder / "suite/model");
  CHECK(run_program(folder, {"suite", "1/failed.json", "--out", "1", "--retry-failed"}).code == 0);
  {
    const test::Program killed(folder, words({"--shard", "2/2"}, "2"));
    test::eventually([&] { return killed.err().find("b: ok") != std::string::npos; });
  }
  const auto merged = run_program(folder, {"merge", "1", "2", "--out", "out"});
  CHECK(merged.code == 3);
  CHECK_THAT(merged.err, ContainsSubstring("never ended: 2."));
  CHECK(cases().size() == 3);
}

TEST_CASE_METHOD(SuiteFixture, "a failed case that left the suite no longer fails it", "[cli]") {
  add("good");
  add("bad", "crash=config");
  CHECK(run().code == 3);
  suite["cases"].erase(1);
  CHECK(run({"--resume"}).code == 0);
  CHECK(statuses() == "good:ok ");
}

TEST_CASE("flags make a matrix, and only numbers and choices are split at commas", "[cli]") {
  const test::Scratch folder;
  CHECK(
      run_program(folder, {"--model", "a,b", "--model", "c", "--threads", "1,2", "--cache", "cold", "--dry-run"}).out ==
      "a,b cache=cold threads=1\na,b cache=cold threads=2\nc cache=cold threads=1\nc cache=cold threads=2\n");
  CHECK(run_program(folder, {"--model", "demo", "--threads", "1,", "--dry-run"}).code == 2);
  CHECK(run_program(folder, {"--model", "demo", "--model", "./absent"}).code == 2);
  CHECK_FALSE(fs::exists(folder / "results"));
}

TEST_CASE("--length and --candidate-count give exactly that, or the case is unsupported", "[cli]") {
  const test::Scratch folder;
  folder.write("list.txt", "rain\nthe hut\nsoup\n");
  const auto outcome =
      run_program(folder, {"--model", "demo", "--candidates", "list.txt", "--candidate-count", "2,500", "--length",
                           "16,64", "--text", "Thank you!", "--processes", "1", "--repeats", "1", "--out", "out"});
  REQUIRE(outcome.code == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("for each token") && ContainsSubstring("for each 1,000 candidates") &&
                              ContainsSubstring("497 of the 500 candidates are generated"));
  for (const auto run = record::read_run(folder / "out"); const auto& result : run.cases) {
    const auto& answer = result.sentences.at(0).answer;
    CHECK(std::ssize(answer.token_ids) == result.settings.length);
    CHECK(result.model.info.candidates == result.settings.candidate_count);
    CHECK(answer.output.get<protocol::Ranking>()->labels.back().starts_with("generated #") ==
          (result.settings.candidate_count == 500));
  }
  CHECK_THAT(run_program(folder, {"--worker", test_worker(), "--candidates", "list.txt", "--candidate-count", "9"}).err,
             ContainsSubstring("doesn't generate candidates"));
}
