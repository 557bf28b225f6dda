#include <csignal>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::run_program;
using test::test_worker;

namespace {

Json case_in(const fs::path& folder) { return read_json(folder / "run.json", Fault::input).at("cases").at(0); }

/// A worker that runs once, and the second time hangs in a grandchild, whose number it writes to `pid`.
std::string hanging_the_second_time(const test::Scratch& folder) {
  folder.write("worker.sh", fmt::format("mkdir once && exec {}\nsleep 600 & echo $! >pid.part; mv pid.part pid; wait",
                                        test_worker()));
  return "sh worker.sh";
}

pid_t await_hang(const test::Scratch& folder) {
  test::eventually([&] { return fs::exists(folder / "pid"); });
  return std::stoi(read_file(folder / "pid", Fault::input));
}

}  // namespace

TEST_CASE("the demo model needs no network, says what it is, and leaves the three files", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, {"--model", "demo", "--processes", "1", "--repeats", "1"});
  REQUIRE(outcome.code == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("demo (generated, random weights) · embedding"));
  CHECK_THAT(outcome.out, !ContainsSubstring("\x1b") && !ContainsSubstring("process 1 of 1"));
  const auto results = fs::directory_iterator(folder / "results/demo")->path();
  CHECK(std::distance(fs::directory_iterator(results), {}) == 3 + 1);  // With their list.
  CHECK_THAT(read_file(results / "report.html", Fault::input), ContainsSubstring("generated, random weights"));
  CHECK(read_file(results / "report.xlsx", Fault::input).starts_with("PK"));
  CHECK(case_in(results)["processes"][0]["stages_ns"].size() == 7);
}

TEST_CASE("with --json, stdout is the record and nothing else", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, {"run", "--worker", test_worker("flood=config:3"), "--text", "-5 °C, [cold]",
                                            "--text", "[a,b]", "--processes", "1", "--json"});
  REQUIRE(outcome.code == 0);
  const auto sentences = Json::parse(outcome.out)["cases"][0]["sentences"];
  CHECK(sentences.size() == 2);
  CHECK(sentences[0]["text"] == "-5 °C, [cold]");
  CHECK(sentences[1]["text"] == "[a,b]");
}

TEST_CASE("a fault in the flags or the inputs, or a model that isn't there, runs nothing and loses nothing", "[cli]") {
  const test::Scratch folder;
  const auto earlier = folder.write("out/run.json", "an earlier run");
  const auto refusal = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--out", "out"});
    const auto outcome = run_program(folder, words);
    CHECK(outcome.code == 2);
    CHECK(outcome.out.empty());
    CHECK(read_file(earlier, Fault::input) == "an earlier run");
    return outcome.err;
  };
  CHECK_THAT(refusal({}), ContainsSubstring("--model demo"));
  CHECK_THAT(refusal({"bert"}), ContainsSubstring("no command \"bert\""));
  CHECK_THAT(refusal({"--modle", "demo"}), ContainsSubstring("--modle"));
  CHECK_THAT(refusal({"--model", "demo", "--batch", "0"}), ContainsSubstring("--batch cannot be"));
  CHECK_THAT(refusal({"--model", "demo", "--sentences", "absent.txt"}), ContainsSubstring("absent.txt"));
  CHECK_THAT(refusal({"--model", "demo", "--pairs", "p.tsv", "--text", "a"}), ContainsSubstring("gives both texts"));
  CHECK_THAT(refusal({"--model", "demo", "--text-pair", "a", "--length", "9"}), ContainsSubstring("cut a pair"));
  CHECK_THAT(refusal({"--model", "demo", "--text-pair", "a", "--candidates", "c"}), ContainsSubstring("no pairs"));
  CHECK_THAT(refusal({"--model", "./absent"}), ContainsSubstring("cannot find the model ./absent"));
  CHECK_THAT(refusal({"--model", "nobody/nothing"}), ContainsSubstring("nobody/nothing"));
  CHECK_THAT(refusal({"--worker", "a | b"}), ContainsSubstring("put it in a script"));
}

TEST_CASE("pairs go only to a worker that says it takes them, and the record keeps both texts", "[cli]") {
  const test::Scratch folder;
  folder.write("pairs.tsv", "tea\tmilk\n");
  folder.write("old.sh", R"(echo '{"type": "hello", "protocol": 1}' >&3; read -r line <&3)");
  const auto run = [&](const std::string& worker) {
    return run_program(folder, {"--worker", worker, "--pairs", "pairs.tsv", "--processes", "1", "--out", "out"}).code;
  };
  CHECK(run("sh old.sh") == 3);
  CHECK(case_in(folder / "out")["status"] == "unsupported");
  CHECK(run(test_worker()) == 0);
  CHECK(case_in(folder / "out")["sentences"][0]["pair"] == "milk");
  CHECK_THAT(read_file(folder / "out/report.html", Fault::input), ContainsSubstring("tea | milk"));
}

TEST_CASE("a folder that cannot take the results is found out before measuring", "[cli]") {
  const test::Scratch folder;
  folder.write("file", "");
  const auto outcome = run_program(folder, {"--worker", "touch started", "--out", "file/out"});
  CHECK(outcome.code == 2);
  CHECK_FALSE(fs::exists(folder / "started"));
}

TEST_CASE("a fault in a model's files is a failed case, which replaces an earlier run if it took a worker to find",
          "[cli]") {
  const test::Scratch folder;
  REQUIRE(run_program(folder, {"--worker", test_worker(), "--processes", "1", "--out", "out"}).code == 0);
  folder.write("out/notes.txt", "mine");
  fs::copy("tests/fixtures/models/bert-mlm", folder / "model");
  std::string cause;
  bool replaces = true;
  SECTION("a Git LFS pointer") {
    folder.write("model/model.safetensors", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n");
    cause = "git lfs pull";
  }
  SECTION("no config") {
    fs::remove(folder / "model/config.json");
    cause = "config.json";
    replaces = false;
  }
  const auto outcome = run_program(folder, {"--model", "model", "--out", "out"});
  CHECK(outcome.code == (replaces ? 3 : 2));
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
  CHECK(case_in(folder / "out")["status"] == (replaces ? "failed" : "ok"));
  CHECK(run_program(folder, {"--model", "model", "--out", "new"}).code == 3);
  CHECK(case_in(folder / "new")["status"] == "failed");
  CHECK_THAT(read_file(folder / "new/report.html", Fault::input), ContainsSubstring(cause));
  CHECK(fs::exists(folder / "out/notes.txt"));
}

TEST_CASE("an interrupt saves what was measured and leaves no worker", "[cli]") {
  const test::Scratch folder;
  test::Program program(folder, {"--worker", hanging_the_second_time(folder), "--out", "out"});
  const auto grandchild = await_hang(folder);
  CHECK_THAT(run_program(folder, {"--worker", "true", "--out", "out"}).err,
             ContainsSubstring("another run is writing"));
  program.signal(GENERATE(SIGINT, SIGTERM));
  CHECK(program.wait().code == 130);
  const auto saved = case_in(folder / "out");
  CHECK(saved["status"] == "interrupted");
  CHECK(saved["processes"].size() == 1);
  CHECK(fs::exists(folder / "out/report.xlsx"));
  test::eventually([&] { return !test::is_alive(grandchild); });
}

TEST_CASE("not even a worker's child outlives a front end that is killed", "[cli]") {
  const test::Scratch folder;
  test::Program program(folder, {"--worker", hanging_the_second_time(folder)});
  const auto grandchild = await_hang(folder);
  REQUIRE(test::is_alive(grandchild));
  program.signal(SIGKILL);
  test::eventually([&] { return !test::is_alive(grandchild); });
}

TEST_CASE("a worker leaves no file of its OpenMP library in shared memory", "[cli]") {
  const test::Scratch folder;
  folder.write("worker.sh", "name=/dev/shm/__KMP_REGISTERED_LIB_$$_$(id -u); touch $name && printf $name >name; exec " +
                                test_worker());
  REQUIRE(run_program(folder, {"--worker", "sh worker.sh", "--processes", "1", "--repeats", "1"}).code == 0);
  CHECK_FALSE(fs::exists(read_file(folder / "name", Fault::input)));
}

TEST_CASE("an interrupt ends the wait for sentences from a pipe", "[cli]") {
  const test::Scratch folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  test::Program program(folder, {"--model", "demo", "--sentences", "pipe"});
  const Descriptor silent_writer(open((folder / "pipe").c_str(), O_WRONLY));
  program.signal(SIGINT);
  CHECK(program.wait().code == 130);
}

TEST_CASE("a model that is overwritten while it is measured fails, rather than mix two models' times", "[cli]") {
  const test::Scratch folder;
  fs::copy("tests/fixtures/models/bert-mlm", folder / "model");
  folder.write("worker.sh", "mkdir once || echo more >>model/vocab.txt; exec " + test_worker());
  CHECK(run_program(folder, {"--model", "model", "--worker", "sh worker.sh", "--out", "out"}).code == 3);
  CHECK_THAT(case_in(folder / "out")["failure"]["message"].dump(), ContainsSubstring("changed while"));
  CHECK(case_in(folder / "out")["processes"].size() == 1);
}

TEST_CASE("a load during which we were suspended is measured again", "[cli]") {
  const test::Scratch folder;
  folder.write("worker.sh",
               "echo >>starts; mkdir once && kill -CONT $(cut -d ' ' -f 4 /proc/$PPID/stat); exec " + test_worker());
  REQUIRE(run_program(folder, {"--worker", "sh worker.sh", "--processes", "1", "--out", "out"}).code == 0);
  CHECK(read_file(folder / "starts", Fault::input) == "\n\n");
  CHECK(case_in(folder / "out")["processes"].size() == 1);
}
