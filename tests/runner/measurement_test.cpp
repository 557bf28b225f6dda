#include "wisdom/runner/measurement.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/program.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using protocol::Stage;
using record::Status;

namespace {

Settings brief(const std::string& worker) {
  return {.text = {"a", "bb", "ccc"}, .worker = worker, .processes = 1, .repeats = 2};
}

record::Case measure(const Settings& settings) { return run_case(runner::make_job(settings)); }

record::Case measure_worker(const std::string& orders) { return measure(brief(test::test_worker(orders))); }

/// A worker that is a shell script, in which `say` sends a line and `hear` waits for one.
record::Case measure_script(const std::string& script) {
  const test::Scratch folder;
  const auto file =
      folder.write("worker.sh", R"(say() { printf '%s\n' "$1" >&3; }; hear() { read -r line <&3; }; )" + script);
  auto settings = brief(fmt::format("sh '{}'", file.string()));
  settings.text = {"a"};
  return measure(settings);
}

const std::string hello = R"(say '{"type":"hello","protocol":1}'; hear; )";

}  // namespace

TEST_CASE("time lands in the stage that took it, and in no other as well", "[runner]") {
  const auto result = measure_worker(
      "sleep=startup:70 sleep=config:10 sleep=tokenizer:20 sleep=checkpoint:40 sleep=prepare:30 "
      "sleep=first_inference:50");
  REQUIRE(result.status == Status::ok);
  const auto& stages = result.processes.at(0).stages;
  const protocol::StageTimes least{{Stage::startup, 70ms},    {Stage::config, 10ms},  {Stage::tokenizer, 20ms},
                                   {Stage::checkpoint, 40ms}, {Stage::prepare, 30ms}, {Stage::first_inference, 50ms}};
  Duration sum{};
  for (const auto& [stage, time] : stages) {
    CHECK(time >= least.at(stage));
    sum += time;
  }
  CHECK(stages.size() == least.size());
  CHECK(sum <= result.elapsed.value());
}

TEST_CASE("an inference is split into its parts", "[runner]") {
  auto settings = brief(test::test_worker("sleep=tokenize:2 sleep=forward:8 sleep=decode:4"));
  settings.repeats = 1;
  const auto sentence = measure(settings).sentences.at(1);
  const auto part = [&](const char* name) { return sentence.parts.at(name).at(0); };
  CHECK(part("tokenize") >= 2ms);
  CHECK(part("forward") >= 8ms);
  CHECK(part("decode") >= 4ms);
  CHECK(part("tokenize") + part("forward") + part("decode") == sentence.samples.at(0).at(0));
}

TEST_CASE("the record holds the very times that a worker sent, less the first inference and the warm-up", "[runner]") {
  const auto result = measure_script(hello + R"(
    say '{"type":"stage_done","stage":"checkpoint","ns":700}'; say '{"type":"stage_done","stage":"checkpoint","ns":77}'
    say '{"type":"news of a later version"}'; say '{"type":"done","id":1}'; hear
    say '{"type":"samples","samples_ns":[5000]}'; say '{"type":"done","id":2}'; hear
    say '{"type":"samples","samples_ns":[9000000000]}'; say '{"type":"done","id":3}'; hear
    say '{"type":"samples","samples_ns":[11]}'; say '{"type":"samples","samples_ns":[12]}'; say '{"type":"done","id":4}'; hear)");
  REQUIRE(result.status == Status::ok);
  const auto& stages = result.processes.at(0).stages;
  CHECK(stages.at(Stage::checkpoint) == 777ns);
  CHECK(stages.at(Stage::first_inference) == 5000ns);
  CHECK_FALSE(stages.contains(Stage::config));
  CHECK(result.sentences.at(0).samples == std::vector{{std::vector{11ns, 12ns}}});
}

TEST_CASE("each member of a batch gets its own answer and the batch's latency", "[runner]") {
  auto settings = brief(test::test_worker());
  settings.batch = settings.processes = 2;
  const auto result = measure(settings);
  for (const auto& sentence : result.sentences) {
    CHECK(sentence.answer.output.get<protocol::Ranking>()->labels == std::vector{sentence.text});
    CHECK(sentence.samples.size() == 2);
    CHECK(sentence.samples.at(1).size() == 2);
  }
  CHECK(result.sentences.at(0).samples == result.sentences.at(1).samples);
  CHECK(result.sentences.at(0).samples != result.sentences.at(2).samples);
}

TEST_CASE("peak memory is the worker's own, even behind a wrapper and under a large front end", "[runner]") {
  const std::vector<char> ours(200'000'000, 1);
  const auto result = measure_script(test::test_worker("hold=checkpoint:80") + "; true");
  CHECK(result.processes.at(0).peak_rss_bytes > 80'000'000);
  CHECK(result.processes.at(0).peak_rss_bytes < ours.size());
}

TEST_CASE("a crash is a result with its stage, its signal and the end of the log", "[runner]") {
  const std::string stage =
      GENERATE("startup", "config", "tokenizer", "checkpoint", "prepare", "first_inference", "inference");
  const auto result = measure_worker(fmt::format("flood={0}:20000 crash={0}", stage));
  CHECK(result.status == Status::crashed);
  CHECK(result.failure->stage == stage);
  CHECK(result.failure->signal == "SIGSEGV");
  CHECK_THAT(result.failure->log.value(), EndsWith("is about to crash"));
  CHECK(result.failure->log->size() < 5000);
  CHECK(result.processes.size() == (stage == "inference" ? 1 : 0));
}

TEST_CASE("a worker that outlives its timeout is killed and reported", "[runner]") {
  auto settings = brief(test::test_worker("hang=startup"));
  settings.timeout = 100ms;
  CHECK(measure(settings).failure->stage == "startup");

  settings.worker = test::test_worker("hang=checkpoint");
  settings.timeout = 1500ms;
  const auto result = measure(settings);
  CHECK(result.status == Status::timeout);
  CHECK(result.failure->stage == "checkpoint");
  CHECK(result.failure->stages.contains(Stage::tokenizer));
  CHECK_FALSE(test::is_alive(std::stoi(result.failure->log->substr(std::string("process ").size()))));
}

TEST_CASE("each other way to fail has its status", "[runner]") {
  CHECK(measure_worker("throw=config").status == Status::failed);
  CHECK(measure_worker("refuse=tokenizer").status == Status::unsupported);
  CHECK(measure_worker("starve=prepare").status == Status::out_of_memory);
  CHECK(measure_worker("kill=checkpoint").status == Status::crashed);
  CHECK(measure_worker("exit=startup:7").failure->exit_code == 7);
  CHECK(measure_worker("exit=inference:0").status == Status::failed);
  CHECK(measure_script(test::test_worker("crash=prepare") + "; exit $?").failure->signal == "SIGSEGV");
  CHECK(measure_script("sleep 600 & exit 5").failure->exit_code == 5);

  const auto absent = measure(brief("/no/such/worker")).failure.value();
  CHECK(absent.stage == "startup");
  CHECK_THAT(absent.message, ContainsSubstring("/no/such/worker") && ContainsSubstring("No such file"));
}

TEST_CASE("an answer that is not a number fails the case", "[runner]") {
  auto settings = brief(test::test_worker());
  settings.text = {"nan"};
  CHECK_THAT(measure(settings).failure.value().message, ContainsSubstring("NaN"));
}

TEST_CASE("a worker that talks nonsense fails with what it said", "[runner]") {
  const auto complaint = [](const std::string& script) {
    return measure_script(script + "; hear").failure.value().message;
  };
  const auto loaded = hello + R"(say '{"type":"done","id":1}'; hear; )";
  CHECK_THAT(complaint("say 'Loading model'"), ContainsSubstring("not JSON: Loading model"));
  CHECK_THAT(complaint(R"(say '{"type":"hello","protocol":2}')"), ContainsSubstring("speaks protocol 2"));
  CHECK_THAT(complaint(hello + R"(say '{"type":"stage","stage":"nap"}')"), ContainsSubstring("no stage \"nap\""));
  CHECK_THAT(complaint(hello + R"(say '{"type":"stage_done","stage":"config","ns":1e15}')"),
             ContainsSubstring("less time"));
  CHECK_THAT(complaint(loaded + R"(say '{"type":"done","id":2}')"), ContainsSubstring("0 samples for 1 call"));
  CHECK_THAT(complaint(loaded + R"(say '{"type":"samples","samples_ns":[0]}')"), ContainsSubstring("0 ns"));
  CHECK_THAT(complaint(loaded + R"(say '{"type":"samples","samples_ns":[1e18,1e18]}')"), ContainsSubstring("add up"));
  const std::string sample = R"(say '{"type":"samples","samples_ns":[1]}'; )";
  const std::string answer = R"(say '{"type":"answer","output":{"text":"b"}}'; )";
  CHECK_THAT(complaint(loaded + sample + R"(say '{"type":"done","id":2}'; hear; )" + answer + answer + "true"),
             ContainsSubstring("2 answers for 1 input"));
  CHECK_THAT(complaint(R"(say '{"type":"hello","protocol":4294967297}')"), ContainsSubstring("protocol 4294967297"));
  CHECK_THAT(complaint(R"(say '{"type":"done","id":1}')"), ContainsSubstring("not a hello"));
  CHECK_THAT(complaint(hello + R"(say '{"type":"done","id":7}')"), ContainsSubstring("isn't open"));
  CHECK_THAT(complaint(hello + R"(say '{"type":"stage","stage":"config"}'; )" +
                       R"(for n in $(seq 17); do say '{"type":"step","ns":1,"name":"'$n'"}'; done)"),
             ContainsSubstring("may have 16 steps"));
  CHECK_THAT(complaint("head -c 70000000 /dev/zero >&3"), ContainsSubstring("a message of more than 64"));
  CHECK_THAT(complaint("exec 3>&-; sleep 600"), ContainsSubstring("closed descriptor 3"));
}
