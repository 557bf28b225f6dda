#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/system/subprocess.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* kRun = "run --processes 1 --repeats 1";
constexpr const char* kAb = "ab --processes 2 --repeats 2";
constexpr const char* kCapacity = "capacity --slo p50=30s --rate 200 --duration 100ms --min-requests 20";
constexpr const char* kSuite = "suite suite.json --processes 1 --repeats 1";

/// A folder in which a shell runs wisdom-bench on `worker.sh`, which notes in `started` that it did.
class ShellFixture {
 protected:
  ShellFixture() {
    folder.write("suite.json", R"({"cases": [{"worker": "sh worker.sh"}]})");
    worker_does("");
  }

  void worker_does(std::string_view script) const {
    folder.write("worker.sh", fmt::format("touch started\n{}\nexec {}", script, test::test_worker()));
  }

  /// Gives all that is printed. In the script, `bench` runs the command into `out`, and notes its exit code in `code`.
  [[nodiscard]] std::string shell(std::string_view command, std::string_view script) const {
    const auto program = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin/wisdom-bench";
    const auto whole = fmt::format(R"(cd "$1"; bench() {{ $wrapper "$0" {} {} --out out "$@"; echo $? >code; }}; {})",
                                   command, command == kSuite ? "" : "--worker 'sh worker.sh' --text a", script);
    return system::run_to_end({{"sh", "-c", whole, program, folder.path()}, {{"XDG_CACHE_HOME", folder / "cache"}}},
                              std::chrono::minutes(2))
        .output;
  }

  [[nodiscard]] int code() const { return std::stoi(read_file(folder / "code", Fault::input)); }
  [[nodiscard]] Json saved_case() const { return read_json(folder / "out/run.json", Fault::input)["cases"][0]; }

  /// The name and content of every file in `out`. A workbook is compressed, so tests/full looks into that.
  [[nodiscard]] std::string all_written() const {
    std::string text;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "out")) {
      text += entry.path().string();
      if (entry.is_regular_file()) text += read_file(entry.path(), Fault::input);
    }
    return text;
  }

  test::Scratch folder;
};

}  // namespace

TEST_CASE_METHOD(ShellFixture, "every command finds a full or read-only folder out before it measures", "[cli]") {
  const auto* command = GENERATE(kRun, kAb, kCapacity, kSuite);
  CHECK_THAT(shell(command, "wrapper='prlimit --fsize=0'; bench"), ContainsSubstring("cannot write"));
  CHECK(code() == 2);
  // Permissions bind root only without this capability.
  const auto* wrapper = geteuid() == 0 ? "setpriv --bounding-set=-dac_override" : "";
  CHECK_THAT(shell(command, fmt::format("chmod a-w out; wrapper='{}'; bench; chmod u+w out", wrapper)),
             ContainsSubstring("cannot write") && ContainsSubstring("Permission denied"));
  CHECK(code() == 2);
  CHECK_FALSE(fs::exists(folder / "started"));
}

TEST_CASE_METHOD(ShellFixture, "what stands in the way of a log, a trace or a report is found first", "[cli]") {
  const auto [command, obstacle] = GENERATE(table<std::string, std::string>({{kSuite, "cases"},
                                                                             {kRun, "logs"},
                                                                             {"run --profile", "traces"},
                                                                             {kAb, "b/report.xlsx/mine"},
                                                                             {kCapacity, "report.html/mine"}}));
  folder.write("out/" + obstacle, "");
  CHECK_THAT(shell(command, "bench"), ContainsSubstring("Move it"));
  CHECK(code() == 2);
  CHECK_FALSE(fs::exists(folder / "started"));
}

TEST_CASE_METHOD(ShellFixture, "a disk that fills up meanwhile doesn't take the figures with it", "[cli]") {
  const auto [command, figure] = GENERATE(table<std::string, std::string>(
      {{kRun, "first inference"}, {kAb, "latency"}, {std::string(kCapacity) + " --replicas 1,2", "p50"}}));
  CHECK_THAT(shell(command, "ulimit -f 1; bench"), ContainsSubstring(figure) && ContainsSubstring("cannot write"));
  CHECK(code() == 2);
  CHECK_THAT(all_written(), !ContainsSubstring(".tmp"));
}

TEST_CASE_METHOD(ShellFixture, "a workbook whose temporary files ran out of room is an error, not a file", "[cli]") {
  // There is room for the record, the page and the packed workbook, but not for the sheet of samples.
  CHECK_THAT(shell("run --processes 1 --repeats 1200", "ulimit -f 300; bench"), ContainsSubstring("cut short"));
  CHECK(code() == 2);
  CHECK(saved_case()["status"] == "ok");
  CHECK_FALSE(fs::exists(folder / "out/report.xlsx"));
}

TEST_CASE_METHOD(ShellFixture, "the results are saved whatever becomes of stdout and stderr", "[cli]") {
  int expected = 0;
  std::string script;
  SECTION("a pipe whose reader has left") {
    worker_does("until [ -e left ]; do sleep 0.01; done");
    script = "bench --json 2>&1 | { exec <&-; touch left; }";
  }
  SECTION("a closed stderr") { script = "bench 2>&-"; }
  SECTION("a closed or full stdout") {
    script = GENERATE("bench >&-", "bench >/dev/full");
    expected = 2;
  }
  const auto printed = shell(kRun, script);
  CHECK(code() == expected);
  CHECK((printed.find("cannot write to stdout") != std::string::npos) == (expected == 2));
  CHECK(saved_case()["status"] == "ok");
  CHECK(fs::exists(folder / "out/report.xlsx"));
}

TEST_CASE_METHOD(ShellFixture, "a worker that never stops printing times out, and leaves a bounded log", "[cli]") {
  worker_does("exec yes 'a line of a flood'");
  CHECK(shell(kRun, "bench --timeout 0.5").size() < 10'000);
  CHECK(saved_case()["status"] == "timeout");
  CHECK(fs::file_size(folder / "out" / saved_case()["log_file"].get<std::string>()) < 2'100'000);
}

TEST_CASE_METHOD(ShellFixture, "a process that is cut short keeps its peak memory", "[cli]") {
  worker_does("exec " + test::test_worker("hold=prepare:40 hang=inference"));
  std::ignore = shell(kRun, "bench --timeout 2");
  CHECK(saved_case()["status"] == "timeout");
  CHECK(saved_case()["processes"][0]["peak_rss_bytes"] > 40'000'000);
}

TEST_CASE_METHOD(ShellFixture, "no credential that a worker repeats is shown or saved, even in part", "[cli]") {
  const auto* command = GENERATE(kRun, kAb, kCapacity);
  const test::Variable token("HF_TOKEN", "one-SECRET-of-a-mirror\r");
  const test::Variable saved("HF_TOKEN_PATH", folder.write("token", "saved-SECRET-of-a-mirror\n"));
  const test::Variable endpoint("HF_ENDPOINT", "http://me:SECRET-password@127.0.0.1");
  const auto other = "hf_SECRET" + std::string(28, 'x');
  SECTION("in its log and its error") {
    worker_does(fmt::format(R"sh(all="$(echo $HF_TOKEN | tr -d '\r') $(cat token) $HF_ENDPOINT {}"; echo "$all"
                                 echo '{{"type": "error", "message": "'"$all"'"}}' >&3; exit)sh",
                            other));
  }
  SECTION("where the log is cut") { worker_does(fmt::format("printf '{} %03963d' 0; exit", other)); }
  SECTION("where its nonsense is cut") { worker_does(fmt::format("printf '%080d {}\\n' 0 >&3; exit", other)); }
  CHECK_THAT(shell(command, "bench"), ContainsSubstring("startup") && !ContainsSubstring("SECRET"));
  CHECK_THAT(all_written(), ContainsSubstring("startup") && !ContainsSubstring("SECRET"));
}

TEST_CASE_METHOD(ShellFixture, "a token among the flags reaches no file's name, trace or screen", "[cli]") {
  worker_does("echo \"$1\"");
  const auto worker = "sh worker.sh hf_SECRET" + std::string(28, 'x');
  const auto outcome = test::run_program(
      folder, {"--worker", worker, "--profile", "--processes", "1", "--repeats", "1", "--out", "out"});
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out + outcome.err + all_written(),
             ContainsSubstring("traces/") && ContainsSubstring("logs/") && !ContainsSubstring("SECRET"));
}

TEST_CASE_METHOD(ShellFixture, "resuming notices a change to the worker's script, but none to its output", "[cli]") {
  folder.write("suite.json", R"({"cases": [{"worker": "sh worker.sh notes.txt"}]})");
  worker_does("echo more >>notes.txt");
  std::ignore = shell(kSuite, "bench; rm started; bench --resume");
  CHECK_FALSE(fs::exists(folder / "started"));
  worker_does("echo other >>notes.txt");
  CHECK_THAT(shell(kSuite, "bench --resume"), ContainsSubstring("measured again"));
  CHECK(fs::exists(folder / "started"));
}

TEST_CASE_METHOD(ShellFixture, "a job is sought on its own cluster, and without the user's filters", "[cli]") {
  folder.write("bin/sbatch", "#!/bin/sh\necho \"${SBATCH_WAIT}42;far\"");
  folder.write("bin/squeue", "#!/bin/sh\necho \"[$SQUEUE_PARTITION] $*\" >asked");
  std::ignore = shell(kSuite, R"(chmod +x bin/*; export PATH="$PWD/bin:$PATH" SQUEUE_PARTITION=gpu SBATCH_WAIT=1
                                 bench --executor slurm)");
  CHECK_THAT(read_file(folder / "asked", Fault::input),
             ContainsSubstring("[] --clusters=far") && ContainsSubstring("--jobs=42"));
}

TEST_CASE("a TorchScript program in place of a model's weights is never run", "[cli]") {
  const test::Scratch folder;
  fs::copy("tests/fixtures/models/bert-mlm", folder / "model");
  fs::remove(folder / "model/model.safetensors");
  fs::copy("tests/fixtures/graphs/scripted.pt", folder / "model/pytorch_model.bin");
  const auto outcome =
      test::run_program(folder, {"--model", "model", "--backend", GENERATE("libtorch", "transformers")});
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("it is a TorchScript program") && ContainsSubstring("If you trust it"));
}
