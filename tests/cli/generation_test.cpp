#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using test::run_program;

namespace {

constexpr std::string_view kLines = "one two three four five six\nalone\n";

test::Outcome generate(const test::Scratch& folder, std::string_view orders, std::vector<std::string> words) {
  words.insert(words.end(), {"--worker", test::test_worker(orders), "--sentences", "in.txt", "--references", "ref.txt",
                             "--processes", "2", "--repeats", "2"});
  return run_program(folder, words);
}

}  // namespace

TEST_CASE("a run that generates has its token times, lengths and scores in the record and the reports", "[cli]") {
  const test::Scratch folder;
  folder.write("in.txt", kLines);
  folder.write("ref.txt", kLines);
  const auto outcome = generate(folder, "generate=encoder:9 sleep=tokenize:2 sleep=encoder:3 sleep=later_token:1",
                                {"--out", "out", "--batch", "2"});
  REQUIRE(outcome.code == 0);
  const auto result = read_json(folder / "out/run.json", Fault::input)["cases"][0];
  const auto& times = result["sentences"][0].at("generation_ns");
  const auto of = [&](const char* name) { return times.at(name).at(1).get<double>(); };
  CHECK(of("encoder") >= 3e6);
  CHECK(of("first_token") >= of("encoder") + 2e6);
  CHECK(of("later_token") >= 1e6);
  CHECK(of("decoder") >= 5 * of("later_token"));
  CHECK_FALSE(result["sentences"][1].at("generation_ns").contains("later_token"));
  CHECK(result["summary"]["generation"]["output_tokens"]["mean"] == 3.5);
  CHECK(result["summary"]["generation"]["tokens_per_second"]["median"] <= 700);
  CHECK(result["scores"]["bleu"] == 100);
  for (const auto& report : {outcome.out, read_file(folder / "out/report.html", Fault::input),
                             run_program(folder, {"report", "out", "--format", "markdown"}).out})
    CHECK_THAT(report, ContainsSubstring("time per later token") && ContainsSubstring("chrF"));
}

TEST_CASE("a verdict says that the outputs' lengths differ, and what the scores did", "[cli]") {
  const test::Scratch folder;
  folder.write("in.txt", kLines);
  folder.write("ref.txt", kLines);
  REQUIRE(generate(folder, "generate=decoder:9 sleep=later_token:1", {"--out", "long"}).code == 0);
  REQUIRE(generate(folder, "generate=decoder:4 sleep=later_token:1", {"--out", "short"}).code == 0);
  const auto out = run_program(folder, {"compare", "long", "short", "--threshold", "tokens_per_second=20%"}).out;
  CHECK_THAT(out.substr(0, out.find('\n')), ContainsSubstring("differs for 1 of 2 inputs (7 → 5 tokens in all)") &&
                                                ContainsSubstring("BLEU 100.00 → "));
  CHECK_THAT(out, ContainsSubstring("mean_token") && ContainsSubstring("25%") && !ContainsSubstring("encoder"));
  for (const char* budget : {"later_token=500us", "tokens_per_second=5000"})
    CHECK(run_program(folder, {"compare", "long", "long", "--budget", budget}).code == 1);
  CHECK(run_program(folder, {"compare", "long", "long", "--budget", "tokens_per_second=0.01"}).code == 0);
}

TEST_CASE("references that don't line up with the inputs are refused before anything runs", "[cli]") {
  const test::Scratch folder;
  const auto run = [&](std::string_view inputs, std::string_view references, std::vector<std::string> words = {}) {
    folder.write("in.txt", inputs);
    folder.write("ref.txt", references);
    return generate(folder, "generate=decoder:9", std::move(words));
  };
  CHECK_THAT(run("a\nb\nc\n", "a\n\nc\n").err, ContainsSubstring("2 references for 3 inputs; its line 2 is blank"));
  CHECK_THAT(run("a\n\nb\nc\n", "a\nb\n\nc\n").err, ContainsSubstring("line 2 is blank in in.txt alone"));
  CHECK(run("\na\nb\n", "a\nb\n\n").code == 2);
  CHECK_THAT(run("a\n", "b\n", {"--candidates", "in.txt"}).err, ContainsSubstring("is not among the 1 candidate"));
  CHECK_FALSE(fs::exists(folder / "results"));
  CHECK(run("a\n\nb\n",
            "\xEF\xBB\xBF"
            "a\r\n\r\nb")
            .code == 0);
}
