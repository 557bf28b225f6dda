#include "wisdom/compare/comparison.hpp"

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "judged.hpp"
#include "support/scratch.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using compare::Verdict;
using protocol::Stage;
using record::Case;
using test::judged;
using test::made_up_case;
using test::said;
using test::with_latency_times;
using test::with_more_time_in;

namespace {

Case failed(Case result) {
  result.status = record::Status::crashed;
  result.failure = {"checkpoint", "the worker died"};
  return result;
}

Case with_probe_times(double factor, Case result) {
  for (auto& process : result.processes) process.probe = std::chrono::round<Duration>(*process.probe * factor);
  return result;
}

/// Processes that are up to twice as slow as each other, as on a shared machine.
Case noisy(int processes) {
  auto result = made_up_case(processes);
  for (auto& sentence : result.sentences) {
    for (int process = 0; auto& samples : sentence.samples)
      samples.assign(3, samples[0] * (processes + process++) / processes);
  }
  return result;
}

Case as_side(const std::string& side, Case result, const std::vector<std::string>& vs = {}) {
  result.pairing = {.id = "one", .side = side, .vs = vs, .looks = 3};
  return result;
}

const Case base = made_up_case();

}  // namespace

TEST_CASE("an unchanged or faster run passes", "[compare]") {
  CHECK(said({base, base}) == "pass");
  CHECK(said({base, with_latency_times(0.5)}) == "pass");
}

TEST_CASE("a regression names its size and where it happened", "[compare]") {
  CHECK(said({base, with_more_time_in(Stage::checkpoint, 189ms)}) ==
        "regression: load +37%: 512 → 702 ms; it grew most in checkpoint");
  CHECK(said({base, with_latency_times(1.5)}) == "regression: latency +50%: 20.5 → 30.8 ms; it grew most in forward");
  auto larger = base;
  for (auto& process : larger.processes) process.peak_rss_bytes = 720'000'000;
  CHECK(said({base, larger}) == "regression: memory +20%: 600 → 720 MB");
  // Three figures share the risk, and there are 924 ways to choose 6 of 12.
  CHECK(judged({base, larger}).changes.at(2).p == Catch::Approx(3.0 / 924));
}

TEST_CASE("a change counts only above both its threshold and its floor", "[compare]") {
  CHECK(said({base, with_latency_times(1.2)}, {.thresholds = {"25%"}}) == "pass");
  CHECK(said({base, with_latency_times(1.2)}, {.thresholds = {"latency=25", "5%"}}) == "pass");
  CHECK(judged({base, with_latency_times(1.2)}, {.thresholds = {"load=25%"}}).verdict == Verdict::regression);
  CHECK(said({with_latency_times(1e-4), with_latency_times(2e-4)}) == "pass");
}

TEST_CASE("stages and single sentences gate only on request", "[compare]") {
  const auto slow_tokenizer = with_more_time_in(Stage::tokenizer, 7ms);
  CHECK(said({base, slow_tokenizer}) == "pass");
  CHECK_THAT(said({base, slow_tokenizer}, {.thresholds = {"tokenizer=20%"}}),
             ContainsSubstring("regression: tokenizer +98%"));
  auto lopsided = with_latency_times(1.3);
  lopsided.sentences[0] = with_latency_times(0.7).sentences[0];
  CHECK(said({base, lopsided}) == "pass");
  CHECK_THAT(said({base, lopsided}, {.thresholds = {"sentences=10%"}}),
             ContainsSubstring("regression: \"One thing after another\" +30%"));
}

TEST_CASE("noise is inconclusive and says what would settle it, unless the sides took turns", "[compare]") {
  const auto slower = with_latency_times(1.1, noisy(10));
  CHECK_THAT(said({noisy(10), slower}),
             ContainsSubstring("inconclusive: latency +10%") && ContainsSubstring("processes a side"));
  CHECK(judged({as_side("a", noisy(10)), as_side("b", slower)}).verdict == Verdict::regression);
  CHECK(said({as_side("a", noisy(10)), as_side("b", noisy(10))}) == "pass");
  auto stranger = as_side("b", slower);
  stranger.pairing->id = "another";
  CHECK_FALSE(judged({as_side("a", noisy(10)), stranger}).paired);
}

TEST_CASE("too few processes for a test are never a pass", "[compare]") {
  for (const int processes : {1, 4}) {
    CHECK(said({made_up_case(processes), made_up_case(processes)}) ==
          "inconclusive: too few processes for a test: it takes 5 on each side");
  }
  CHECK(said({as_side("a", made_up_case(8)), as_side("b", made_up_case(8))}) ==
        "inconclusive: too few processes for a test: it takes 9 pairs");
}

TEST_CASE("a change that the probe explains, or hides, is inconclusive", "[compare]") {
  CHECK_THAT(said({base, with_probe_times(1.3, with_latency_times(1.3))}),
             ContainsSubstring("inconclusive") && ContainsSubstring("probe moved by +30%"));
  CHECK(judged({base, with_probe_times(1.3, with_latency_times(2))}).verdict == Verdict::regression);
  CHECK_THAT(said({base, with_probe_times(0.7, base)}),
             ContainsSubstring("inconclusive") && ContainsSubstring("probe moved by −30%"));
}

TEST_CASE("a change within the spread between baselines is inconclusive", "[compare]") {
  CHECK_THAT(said({with_latency_times(1.25), base, base, base, with_latency_times(1.24)}),
             ContainsSubstring("baseline runs differ"));
  CHECK(judged({with_latency_times(1.25), base, base, base, with_latency_times(1.6)}).verdict == Verdict::regression);
}

TEST_CASE("another workload or machine is not comparable, unless the difference is meant", "[compare]") {
  auto other = with_latency_times(2);
  std::string aspect;
  SECTION("inputs") { aspect = "inputs", other.sentences[0].text = "other"; }
  SECTION("pairs") { aspect = "inputs", other.sentences[0].pair = "other"; }
  SECTION("candidates") { aspect = "inputs", other.candidates = {3, "abc"}; }
  SECTION("length") { aspect = "inputs", other.settings.length = 64; }
  SECTION("hardware") { aspect = "hardware", other.machine->cpu = "Other CPU"; }
  SECTION("another GPU") { aspect = "hardware", other.model.info.device = "Other GPU"; }
  SECTION("device") { aspect = "device", other.settings.device = "cuda"; }
  SECTION("batch") { aspect = "batch", other.settings.batch = 2; }
  SECTION("cache") { aspect = "cache", other.settings.cache = "cold"; }
  SECTION("threads") {
    aspect = "threads", other.settings.threads = 1;
    CHECK(judged({as_side("a", base, {"threads"}), as_side("b", other, {"threads"})}).verdict !=
          Verdict::not_comparable);
  }
  CHECK_THAT(said({base, other}), ContainsSubstring("not_comparable: " + aspect));
  CHECK(judged({base, other}, {.accepted = {aspect}}).verdict == Verdict::regression);
}

TEST_CASE("other answers fail only with the same weights and settings", "[compare]") {
  auto other = base;
  other.id = "another name";
  other.sentences[1].answer.output.get<protocol::Ranking>()->scores[0] = 0.5;
  CHECK_THAT(said({base, other}), ContainsSubstring("regression") && ContainsSubstring("\"One thing after another\"") &&
                                      ContainsSubstring("0.6000") && ContainsSubstring("0.5000"));
  std::string note;
  SECTION("new weights") { other.model.files[0].identity = "new", note = "the weights are new"; }
  SECTION("another precision") { other.settings.precision = "int8", note = "precision: fp32 → int8"; }
  CHECK(said({base, other}) == "pass");
  CHECK(judged({base, other}).notes.at(0) == note);
}

TEST_CASE("how the inputs were read neither parts two runs nor excuses other answers", "[compare]") {
  auto other = base;
  other.settings.column = other.settings.reference_column = "text";
  other.settings.encoding = "cp949";
  CHECK(said({base, other}) == "pass");
  CHECK(judged({base, other}).notes.empty());
  other.sentences[1].answer.output.get<protocol::Ranking>()->scores[0] = 0.5;
  CHECK(judged({base, other}).verdict == Verdict::regression);
}

TEST_CASE("a case that vanished or now fails is a regression, and a new one passes", "[compare]") {
  const auto named = [](const char* id, Case result = base) { return result.id = id, result; };
  const std::vector<record::Run> baseline{
      {.cases = {named("kept"), named("gone"), named("breaks"), named("mended", failed(base))}}};
  const auto comparison = compare::compare_runs(
      baseline, {.cases = {named("new"), named("kept"), named("breaks", failed(base)), named("mended")}}, {});
  std::string verdicts;
  for (const auto& one : comparison.cases) verdicts += one.id + "=" + std::string(name_of(one.verdict)) + " ";
  CHECK(verdicts == "breaks=regression gone=regression mended=inconclusive new=pass kept=pass ");
  CHECK(comparison.verdict == Verdict::regression);
}

TEST_CASE("a case that never ran is a regression, and one that the last baseline knew to fail is none", "[compare]") {
  const Case never{
      .id = base.id, .failure = record::Failure{"resolve", "lost"}, .settings = {.model = "proverbs.ckpt"}};
  CHECK(judged({base, never}).verdict == Verdict::regression);
  auto known = failed(base);
  known.expect_failure = "a known fault";
  CHECK(judged({base, known}).verdict == Verdict::regression);
  CHECK(judged({base, known, known}).verdict == Verdict::pass);
}

TEST_CASE("a budget is a limit on the new run alone", "[compare]") {
  CHECK(said({base, base}, {.budgets = {"load=600ms", "memory=1GB", "first-answer=1s"}}) == "pass");
  CHECK(said({base, base}, {.budgets = {"load=0.5s"}}) == "regression: load is 512 ms, over its budget of 500 ms");
}

TEST_CASE("a budget on a percentile judges all calls together, and says how many it lacks", "[compare]") {
  // Of the 36 calls, the slowest 18 take 40 to 42 ms.
  CHECK(said({base, base}, {.budgets = {"p90=42ms", "mean=26ms"}}) == "pass");
  CHECK(said({base, base}, {.budgets = {"p90=40ms"}}) == "regression: p90 is 41.6 ms, over its budget of 40.0 ms");
  CHECK(said({base, base}, {.budgets = {"p95=1s"}}) ==
        "regression: p95 has a budget, but it takes 72 timed calls, and the case has 36; --repeats 6 gives enough");
  CHECK_THAT(said({base, base}, {.budgets = {"cpu_time=1s"}}), ContainsSubstring("regression: cpu_time has a budget"));
}

TEST_CASE("a threshold on a percentile tests each process's, or says how many calls that takes", "[compare]") {
  const compare::Rules rules{.thresholds = {"p90=5%"}};
  CHECK_THAT(said({base, base}, rules), ContainsSubstring("inconclusive: p90 has a threshold, but its test takes 36"));
  auto steady = base;
  for (auto& sentence : steady.sentences) {
    for (auto& samples : sentence.samples) samples.resize(20, Duration(samples.front()));
  }
  auto stalling = steady;
  for (auto& samples : stalling.sentences[1].samples) std::fill_n(samples.begin(), 8, 2 * samples.back());
  CHECK(said({steady, steady}, rules) == "pass");
  CHECK(said({steady, stalling}) == "pass");
  CHECK_THAT(said({steady, stalling}, rules), ContainsSubstring("regression: p90 +100%: 41.0 → 82.0 ms"));
}

TEST_CASE("a rule that could be misread is refused", "[compare]") {
  for (const compare::Rules& rules : std::vector<compare::Rules>{{.thresholds = {"0.05"}},
                                                                 {.thresholds = {"speed=5%"}},
                                                                 {.thresholds = {"-5%"}},
                                                                 {.budgets = {"load=800"}},
                                                                 {.budgets = {"memory=5ms"}},
                                                                 {.budgets = {"800ms"}},
                                                                 {.accepted = {"all"}}}) {
    CHECK_THAT(test::error_of(Fault::input, [&] { check(rules); }), ContainsSubstring("--"));
  }
}
