#include "wisdom/suite/plan.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/settings/options.hpp"
#include "wisdom/suite/selection.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

namespace {

suite::Plan plan_of(const std::string& text) {
  const test::Scratch folder;
  return suite::read_plan(folder.write("suite.json", text));
}

std::string ids_of(const std::vector<suite::Planned>& cases) {
  std::string ids;
  for (const auto& planned : cases) ids += planned.job.id + "; ";
  return ids;
}

std::string refusal(const std::string& text) {
  return test::error_of(Fault::input, [&] { plan_of(text); });
}

}  // namespace

TEST_CASE("lists are axes, with the model varying slowest, on top of the defaults", "[suite]") {
  const auto plan = plan_of(
      "\xEF\xBB\xBF"
      R"(// It's a "suite [of sorts.
    {"defaults": {"processes": 3, "timeout": "20m", "threads": 2, "labels": {"team": "a"}}, /* " { */
     "cases": [{"batch": [1, 8], "model": ["a", "b"], "threads": null, "labels": {"year": 2026}},
               {"model": "http://c", "timeout": 1.5}]})");
  CHECK(ids_of(plan.cases) == "a batch=1; a batch=8; b batch=1; b batch=8; http://c threads=2; ");
  CHECK(plan.cases[0].job.settings.processes == 3);
  CHECK(plan.cases[0].job.settings.timeout == 20min);
  CHECK(plan.cases[4].job.settings.timeout == 1500ms);
  CHECK(plan.cases[0].labels == std::map<std::string, std::string>{{"team", "a"}, {"year", "2026"}});
  CHECK(plan.cases[0].job.workload == plan.cases[4].job.workload);
}

TEST_CASE("a setting that is itself a list is an axis only as a list of lists", "[suite]") {
  CHECK(plan_of(R"({"cases": [{"model": "a", "text": ["x", "y"]}]})").cases.at(0).job.workload->inputs.size() == 2);
  CHECK(plan_of(R"({"cases": [{"model": "a", "text": [["x", "y"], ["z"]]}]})").cases.size() == 2);
}

TEST_CASE("a name stands for the model in an id", "[suite]") {
  CHECK(ids_of(plan_of(R"({"cases": [{"name": "n", "model": "a", "batch": 2}, {"name": "m", "model": ["a", "b"]}]})")
                   .cases) == "n batch=2; m model=a; m model=b; ");
}

TEST_CASE("a setting goes to the back ends that take it", "[suite]") {
  CHECK(ids_of(
            plan_of(R"({"defaults": {"model": "a", "python": ["p", "q"]}, "cases": [{}, {"backend": "transformers"}]})")
                .cases) == "a; a backend=transformers python=p; a backend=transformers python=q; ");
  CHECK_THAT(refusal(R"({"cases": [{"model": "a", "requests": 2}]})"), ContainsSubstring("means nothing"));
}

TEST_CASE("an exclusion matches defaults too, and one that matches nothing is pointed out", "[suite]") {
  const auto plan = plan_of(R"({"exclude": [{"model": "b", "batch": [2, 4], "precision": "fp32"}, {"model": "z"}],
                                "cases": [{"model": ["a", "b"], "batch": [1, 2], "exclude": {"model": "a", "batch": "1"}}]})");
  CHECK(ids_of(plan.cases) == "a batch=2; b batch=1; ");
  REQUIRE(plan.warnings.size() == 1);
  CHECK_THAT(plan.warnings[0], ContainsSubstring(R"({"model":"z"})"));
}

TEST_CASE("paths are relative to the suite, and a changed file changes the fingerprint alone", "[suite]") {
  const test::Scratch folder;
  const auto file = folder.write("sub/suite.json",
                                 R"({"defaults": {"text": "no"}, "cases": [{"model": "a", "sentences": "../s.txt"}]})");
  folder.write("s.txt", "one\n");
  const auto before = suite::read_plan(file).cases.at(0);
  CHECK(before.job.workload->inputs.at(0).text == "one");
  CHECK(suite::read_plan(file, {{"timeout", {"1h"}}}).cases.at(0).source.fingerprint == before.source.fingerprint);
  folder.write("s.txt", "two\n");
  const auto after = suite::read_plan(file).cases.at(0);
  CHECK(after.job.id == before.job.id);
  CHECK(after.source.fingerprint != before.source.fingerprint);
}

TEST_CASE("a default column and encoding go with the file that an entry replaces", "[suite]") {
  const test::Scratch folder;
  folder.write("a.csv", "id,line\n1,one\n");
  const auto cases = suite::read_plan(folder.write("suite.json", R"({"cases": [{}, {"text": "two"}], "defaults":
      {"model": "a", "sentences": "a.csv", "column": "line", "encoding": "cp1252"}})"))
                         .cases;
  CHECK(cases.at(0).job.workload->inputs.at(0).text == "one");
  CHECK(cases.at(1).job.workload->inputs.at(0).text == "two");
}

TEST_CASE("an entry's pairs replace inherited texts, and their second column is in the fingerprint", "[suite]") {
  const test::Scratch folder;
  const auto file = folder.write(
      "suite.json", R"({"defaults": {"text": "a", "text-pair": "b"}, "cases": [{"model": "a", "pairs": "p.tsv"}]})");
  folder.write("p.tsv", "one\ttwo\n");
  const auto before = suite::read_plan(file).cases.at(0);
  CHECK(before.job.workload->inputs.at(0).pair == "two");
  folder.write("p.tsv", "one\tthree\n");
  CHECK(suite::read_plan(file).cases.at(0).source.fingerprint != before.source.fingerprint);
}

TEST_CASE("the same texts in another encoding or table keep their id and fingerprint", "[suite]") {
  const test::Scratch folder;
  const auto planned = [&](std::string_view table, const std::string& keys) {
    folder.write("s.csv", table);
    const auto file = folder.write("suite.json", R"({"cases": [{"model": "a", "sentences": "s.csv", )" + keys + "}]}");
    return suite::read_plan(file).cases.at(0);
  };
  const auto before = planned("id,text\n1,café\n", R"("column": "text")");
  const auto after = planned("Text;id\r\ncaf\xE9;7", R"("column": "TEXT", "encoding": "cp1252")");
  CHECK(after.job.id == before.job.id);
  CHECK(after.source.fingerprint == before.source.fingerprint);
  CHECK(planned("id,text\n1,tea\n", R"("column": "text")").source.fingerprint != before.source.fingerprint);
}

TEST_CASE("a faulty suite is refused with the place and the cause", "[suite]") {
  const auto entry = [](const std::string& keys) {
    return refusal(R"({"cases": [{"model": "a"}, {"model": "b", )" + keys + "}]}");
  };
  CHECK_THAT(entry(R"("bacth": 8)"),
             ContainsSubstring("suite.json, in entry 2") && ContainsSubstring("Did you mean \"batch\"?"));
  CHECK_THAT(entry(R"("Base_Model": "c")"), ContainsSubstring("Did you mean \"base-model\"?"));
  CHECK_THAT(entry(R"("exclude": {"thread": 1})"), ContainsSubstring("Did you mean \"threads\"?"));
  CHECK_THAT(entry(R"("batch": [])"), ContainsSubstring("empty list"));
  CHECK_THAT(entry(R"("batch": [[1]])"), ContainsSubstring("cannot be [1]"));
  CHECK_THAT(entry(R"("batch": 0)"), ContainsSubstring("whole number"));
  CHECK_THAT(entry(R"("processes": [1, 2])"), ContainsSubstring("two cases have the id \"b\""));
  CHECK_THAT(entry(R"("expect_failure": true)"), ContainsSubstring("Give the reason"));
  CHECK_THAT(entry("\n\"model\": \"c\""), ContainsSubstring("line 2 repeats the key \"model\""));
  CHECK_THAT(refusal(R"({"model": "a"})"), ContainsSubstring("belongs in \"defaults\""));
  CHECK_THAT(refusal(R"({"cases": []})"), ContainsSubstring("no case"));
  CHECK_THAT(refusal(R"({"format": 2, "new": 1})"), ContainsSubstring("Upgrade"));
  CHECK_THAT(refusal("/* \" */" + std::string(200, '[')), ContainsSubstring("nests more than"));
  const auto many = Json(std::vector(1000, 1)).dump();
  CHECK_THAT(entry(R"("batch": )" + many + R"(, "threads": )" + many), ContainsSubstring("more cases than the limit"));
}

TEST_CASE("shards deal the models out in turn", "[suite]") {
  const auto all = plan_of(R"({"cases": [{"model": ["a", "b", "c"]}, {"model": "a", "batch": 2}]})").cases;
  const auto shard = [&](const char* text) {
    auto cases = all;
    keep_shard(cases, text);
    return ids_of(cases);
  };
  CHECK(shard("1/2") == "a; c; a batch=2; ");
  CHECK(shard("2/2") == "b; ");
  CHECK(shard("4/4").empty());
  for (const char* wrong : {"0/2", "3/2", "1", "1/2x", "a/b"}) test::error_of(Fault::input, [&] { shard(wrong); });
}

TEST_CASE("filters pick by setting, label or part of an id", "[suite]") {
  const auto all =
      plan_of(R"({"cases": [{"model": ["ab", "cd"], "batch": [1, 16]}, {"model": "e", "labels": {"data set": "x"}}]})")
          .cases;
  const auto only = [&](const std::vector<std::string>& filters) {
    auto cases = all;
    keep_only(cases, filters);
    return ids_of(cases);
  };
  CHECK(only({"batch=1"}) == "ab batch=1; cd batch=1; e; ");
  CHECK(only({"batch=16", "model=ab", "model=e"}) == "ab batch=16; ");
  CHECK(only({"data set=x"}) == "e; ");
  CHECK(only({"cd batch=16"}) == "cd batch=16; ");
  test::error_of(Fault::input, [&] { only({"batch=3"}); });
}

TEST_CASE("the suites in configs are sound", "[suite]") {
  for (const char* name : {"quick.json", "encoders.json", "reverse-dictionary.json"}) {
    CHECK(suite::read_plan(fs::path("configs") / name).warnings.empty());
  }
}
