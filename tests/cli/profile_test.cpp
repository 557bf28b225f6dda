#include <algorithm>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/prerequisites.hpp"
#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/file.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::test_worker;

namespace {

struct Profiled {
  test::Outcome outcome;
  record::Case result;
};

Profiled profile(const test::Scratch& folder, std::vector<std::string> words, int code = 0) {
  test::skip_without_onnxruntime_for(words);
  words.insert(words.end(), {"--profile", "--processes", "1", "--repeats", "1", "--threads", "1", "--out", "out"});
  const auto outcome = run_program(folder, words);
  INFO(outcome.out + outcome.err);
  REQUIRE(outcome.code == code);
  return {outcome, record::read_run(folder / "out").cases.at(0)};
}

const record::SelfTime& entry_with(const record::SelfTimes& times, std::string_view words) {
  const auto found =
      std::ranges::find_if(times, [&](const auto& entry) { return entry.name.find(words) != std::string::npos; });
  INFO(words);
  REQUIRE(found != times.end());
  return *found;
}

Duration sum(const record::SelfTimes& times) {
  Duration total{};
  for (const auto& entry : times) total += entry.time;
  return total;
}

/// A worker in the shell's language, which sends these lines during its load.
std::string shell_worker(const test::Scratch& folder, std::string_view load) {
  folder.write("worker.sh", fmt::format(R"(exec <&3 >&3
echo '{{"type": "hello", "protocol": 1}}'
read -r line
{}
echo '{{"type": "done", "id": 1, "model": {{"device": "Example GPU"}}}}'
id=1
while read -r line; do
  id=$((id + 1))
  case $line in *'"type":"infer"'*) ;; *'"type":"quit"'*) exit ;; *) exit 1 ;; esac
  passes=${{line##*'"passes":'}}
  for pass in $(seq "${{passes%%[!0-9]*}}"); do echo '{{"type": "samples", "samples_ns": [200000000]}}'; done
  echo '{{"type": "done", "id": '$id', "peak_device_bytes": 5000}}'
done
)",
                                        load));
  return "sh worker.sh";
}

}  // namespace

TEST_CASE("a profile has each engine's layers and operators, which add up to no more than the calls", "[cli]") {
  struct Engine {
    std::string file, layer, once_in_a_layer;
  };
  const auto engine = GENERATE(Engine{"", "layer 1/attention", "wisdom::attention"},
                               Engine{"bert-classifier.pt", "1/attention/self/query", "aten::gelu"},
                               Engine{"bert-classifier.onnx", "tokenize", "Softmax"});
  const test::Scratch folder;
  const std::string model = fs::absolute("tests/fixtures/models/bert-classifier");
  std::vector<std::string> words{"--model", model, "--text", "tea"};
  if (!engine.file.empty()) {
    words[1] = fs::absolute("tests/fixtures/graphs") / engine.file;
    words.insert(words.end(), {"--base-model", model});
  }
  const auto [outcome, result] = profile(folder, words);
  REQUIRE(result.profile->inference);
  const auto& inference = *result.profile->inference;
  const auto layers = read_json(fs::path(model) / "config.json", Fault::input).at("num_hidden_layers").get<int>();
  CHECK(entry_with(inference.operators, engine.once_in_a_layer).count == layers * static_cast<int>(inference.calls));
  CHECK(entry_with(inference.layers, engine.layer).time > Duration());
  CHECK(sum(inference.layers) <= inference.phase.time);
  CHECK(sum(inference.operators) <= inference.phase.time);
  CHECK_THAT(outcome.out, ContainsSubstring("A call, by operator") && ContainsSubstring("times as long for a call"));
  CHECK_THAT(read_file(folder / "out" / *result.profile->trace_file, Fault::input),
             ContainsSubstring(engine.once_in_a_layer) && ContainsSubstring("\"checkpoint\""));
}

TEST_CASE("memory and CPU time go to the stage that used them", "[cli]") {
  const test::Scratch folder;
  const auto stages =
      profile(folder, {"--worker", test_worker("hold=checkpoint:40 sleep=prepare:100")}).result.profile->stages;
  const auto& checkpoint = *stages.at("checkpoint").usage;
  CHECK(checkpoint.rss_gained_bytes > 38'000'000);
  CHECK(checkpoint.minor_faults > 0);
  CHECK(checkpoint.read_bytes == 0);
  CHECK(stages.at("prepare").usage->rss_gained_bytes < 2'000'000);
  CHECK(stages.at("prepare").usage->cpu_ns < stages.at("prepare").time.count() / 2);
}

TEST_CASE("the profiled process is none of the timed ones, and its death leaves the case ok", "[cli]") {
  const test::Scratch folder;
  const test::Variable inherited("WISDOM_BENCH_PROFILE", "1");
  const auto [outcome, result] = profile(folder, {"--worker", test_worker("say=startup:1 crash=profiled")});
  CHECK(result.status == record::Status::ok);
  CHECK(result.processes.size() == 1);
  CHECK(read_file(folder / "calls.txt", Fault::input) == "11");
  CHECK(result.profile->stages.contains("checkpoint"));
  CHECK_THAT(outcome.out, ContainsSubstring("the profiled process failed in prepare: the worker died of SIGSEGV"));
}

TEST_CASE("a later run into the same folder leaves no earlier trace", "[cli]") {
  const test::Scratch folder;
  REQUIRE(fs::exists(folder / "out" / *profile(folder, {"--worker", test_worker()}).result.profile->trace_file));
  CHECK(!profile(folder, {"--worker", test_worker("throw=config")}, 3).result.profile);
  CHECK(!fs::exists(folder / "out/traces"));
}

TEST_CASE("a worker that knows nothing of profiles is watched from outside, and its steps are kept", "[cli]") {
  const test::Scratch folder;
  const auto worker = shell_worker(folder, R"(
echo '{"type": "stage", "stage": "config"}'; echo '{"type": "stage_done", "stage": "config", "ns": 1}'
echo '{"type": "stage", "stage": "prepare"}'; sleep 0.1
echo '{"type": "step", "name": "context", "ns": 2000}'; echo '{"type": "step", "name": "context", "ns": 3000}'
echo '{"type": "stage_done", "stage": "prepare", "ns": 30000000}')");
  const auto [outcome, result] = profile(folder, {"--worker", worker, "--text", "tea"});
  CHECK(!result.profile->failure);
  CHECK(result.profile->stages.at("startup").usage->rss_gained_bytes > 0);
  CHECK(result.profile->stages.at("prepare").usage);
  CHECK(!result.profile->stages.at("config").usage);
  CHECK_THAT(outcome.out, ContainsSubstring("This worker has no profiler"));

  const auto& process = result.processes.front();
  CHECK(process.steps == record::Steps<Duration>{{"prepare", {{"context", Duration(5000)}}}});
  CHECK(process.stages.at(protocol::Stage::prepare) == Duration(30'000'000));
  CHECK(process.peak_device_bytes == 5000U);
}

TEST_CASE("a step outside any stage breaks the protocol", "[cli]") {
  const test::Scratch folder;
  const auto worker = shell_worker(folder, R"(echo '{"type": "step", "name": "context", "ns": 1}')");
  CHECK_THAT(profile(folder, {"--worker", worker}, 3).outcome.err, ContainsSubstring("must be inside a stage"));
}

TEST_CASE("ab --profile profiles both sides, and says so where that names no cause", "[cli]") {
  const test::Scratch folder;
  const auto outcome = run_program(folder, {"ab", "--worker", test_worker("sleep=forward:2"), "--vs",
                                            "worker=" + test_worker("sleep=forward:2 sleep=decode:20"), "--profile",
                                            "--text", "tea", "--processes", "7", "--repeats", "2", "--out", "out"});
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, ContainsSubstring("the profiles name nothing"));
  for (const char* side : {"out/a", "out/b"})
    CHECK(record::read_run(folder / side).cases.at(0).more_profiles.size() == 2);
}
