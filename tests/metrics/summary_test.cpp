#include "wisdom/metrics/summary.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using protocol::Stage;

namespace {

std::string only_warning(const record::Case& result) {
  const auto warnings = metrics::summarize(result).warnings;
  REQUIRE(warnings.size() == 1);
  return warnings.front();
}

}  // namespace

TEST_CASE("load and time to first answer are summed in each process before the median is taken", "[metrics]") {
  auto result = test::made_up_case(3);
  result.processes[0].stages = {{Stage::startup, 1ms}, {Stage::checkpoint, 9ms}, {Stage::first_inference, 5ms}};
  result.processes[1].stages = {{Stage::startup, 9ms}, {Stage::checkpoint, 1ms}, {Stage::first_inference, 5ms}};
  result.processes[2].stages = {{Stage::startup, 1ms}, {Stage::checkpoint, 1ms}, {Stage::first_inference, 5ms}};
  const auto summary = metrics::summarize(result);
  CHECK(summary.of(metrics::kLoad)->median == 10e6);
  CHECK(summary.of(metrics::kFirstAnswer)->median == 15e6);
  CHECK_FALSE(summary.stages.contains(Stage::tokenizer));
}

TEST_CASE("sentence latency is the geometric mean of the sentences' medians, one value a process", "[metrics]") {
  auto result = test::made_up_case();
  result.sentences[0].samples[0][1] = 9s;
  const auto latency = metrics::summarize(result).of(metrics::kLatency).value();
  CHECK(latency.count == 6);
  CHECK(latency.median == Approx(20.5e6));
  CHECK(latency.interval->low == Approx(20e6));
  CHECK(latency.interval->high == Approx(21e6));
}

TEST_CASE("a process that timed only some sentences gives no sentence latency", "[metrics]") {
  auto result = test::made_up_case(2);
  result.sentences[1].samples[1].clear();
  CHECK(metrics::summarize(result).of(metrics::kLatency)->count == 1);
}

TEST_CASE("a batch counts once among the samples, and all its members in the throughput", "[metrics]") {
  auto result = test::made_up_case(1);
  result.settings.batch = 2;
  result.sentences[1].samples = result.sentences[0].samples;
  const auto calls = metrics::summarize(result).calls.value();
  CHECK(calls.count == 3);
  CHECK(metrics::kThroughput.estimate(result)->median == Approx(200));
}

TEST_CASE("calls that overlap are counted by the time that passed", "[metrics]") {
  auto result = test::made_up_case(2);
  result.processes[0].elapsed = 10ms;
  result.processes[1].elapsed = 30ms;
  const auto calls = metrics::summarize(result).calls.value();
  CHECK(metrics::kThroughput.estimate(result)->median == Approx(static_cast<double>(calls.count) / 0.040));
}

TEST_CASE("each reason for doubt is a warning with its cause", "[metrics]") {
  auto result = test::made_up_case();
  REQUIRE(metrics::summarize(result).warnings.empty());
  SECTION("a busy machine, unless it had CPUs to spare") {
    result.other_cores = 0.9;
    CHECK_THAT(only_warning(result), ContainsSubstring("other programs used 0.9 of its 2 CPUs"));
    result.machine->cpus = 8;
    CHECK(metrics::summarize(result).warnings.empty());
  }
  SECTION("more threads than cores") {
    result.settings.threads = 4;
    CHECK_THAT(only_warning(result), ContainsSubstring("4 threads shared 2 cores"));
  }
  SECTION("a wide spread of load") {
    result.processes[2].stages[Stage::checkpoint] = 900ms;
    CHECK_THAT(only_warning(result), ContainsSubstring("most of all in checkpoint"));
  }
  SECTION("a wide spread of latency") {
    result.sentences[0].samples[2].assign(3, 50ms);
    result.processes[2].probe = 2ms;
    CHECK_THAT(only_warning(result), ContainsSubstring("the machine's own speed varied"));
  }
  SECTION("cut inputs") {
    result.sentences[1].answer.cut_tokens = 3;
    CHECK_THAT(only_warning(result), ContainsSubstring("1 of 2 inputs (the first is \"One thing"));
  }
  SECTION("unknown tokens") {
    result.sentences[0].answer.text_tokens = result.sentences[0].answer.unknown_tokens = 2;
    CHECK_THAT(only_warning(result), ContainsSubstring("vocabulary lacks"));
    result.sentences[0].text = "\u110b\u1169\u1102\u1173\u11af";
    CHECK_THAT(only_warning(result), ContainsSubstring("decomposed Unicode"));
  }
  SECTION("time in no stage") {
    for (auto& process : result.processes) process.unstaged = 200ms;
    CHECK_THAT(only_warning(result), ContainsSubstring("waited 200 ms between its stages"));
    result.settings.worker = "./mine";
    CHECK_THAT(only_warning(result), ContainsSubstring("200 ms of its load in no stage"));
  }
}

TEST_CASE("a run is called cold only if every process found its files out of memory", "[metrics]") {
  auto result = test::made_up_case();
  result.settings.cache = "cold";
  for (auto& process : result.processes) process.resident_share = 0;
  CHECK(metrics::summarize(result).cache == "cold");
  result.processes[3].resident_share.reset();
  CHECK(metrics::summarize(result).cache == "unverified");
  result.processes[3].resident_share = 0.4;
  CHECK(metrics::summarize(result).cache == "not cold");
  CHECK_THAT(only_warning(result), ContainsSubstring("40% of the model's files stayed in memory"));
}

TEST_CASE("the largest times and counts that a record can hold overflow no summary", "[metrics]") {
  auto result = test::made_up_case(20);
  for (auto& process : result.processes) process.elapsed = 1'000'000'000s;
  result.sentences[0].answer.text_tokens = result.sentences[0].answer.unknown_tokens = INT32_MAX;
  CHECK(metrics::summarize(result).of(metrics::kThroughput)->median == Approx(6e-9));
  CHECK_THAT(only_warning(result), ContainsSubstring("Mostly unknown tokens"));
}
