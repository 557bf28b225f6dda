#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "support/program.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/file.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using Words = std::vector<std::string>;

namespace {

void store(const fs::path& file, const Words& models) {
  record::Run run;
  for (const auto& model : models) {
    auto& result = run.cases.emplace_back(test::made_up_case());
    result.settings.model = result.id = model;
  }
  make_folder(file.parent_path());
  metrics::write_run(run, file);
}

}  // namespace

TEST_CASE("report writes beside the record or into --out, and leaves the record as it is", "[cli]") {
  const test::Scratch folder;
  store(folder / "run/run.json", {"a", "b"});
  const auto written = fs::last_write_time(folder / "run/run.json");
  CHECK(run_program(folder, {"report", "run"}).code == 0);
  CHECK(run_program(folder, {"report", "run/run.json", "--out", "new", "--format", "html,csv"}).code == 0);
  CHECK(fs::last_write_time(folder / "run/run.json") == written);
  for (const char* name : {"run/report.xlsx", "run/models/b/report.html", "new/report.html", "new/report-cases.csv"})
    CHECK(fs::exists(folder / name));
  CHECK_FALSE(fs::exists(folder / "new/report.xlsx"));
}

TEST_CASE("report prints Markdown or CSV alone on stdout", "[cli]") {
  const test::Scratch folder;
  store(folder / "run/run.json", {"a"});
  CHECK_THAT(run_program(folder, {"report", "run", "--format", "csv"}).out, StartsWith(R"("case","status","reason")"));
  CHECK_THAT(run_program(folder, {"report", "run", "run", "--format", "markdown"}).out,
             ContainsSubstring("2 runs of 1 case"));
  CHECK_FALSE(fs::exists(folder / "run/report.html"));
}

TEST_CASE("report refuses what it cannot do, and what would harm a record", "[cli]") {
  const test::Scratch folder;
  store(folder / "run/run.json", {"a", "b"});
  store(folder / "other/run.json", {"c", "d"});
  store(folder / "deep/models/a/run.json", {"a", "b"});
  const auto [words, cause] = GENERATE(table<Words, std::string>({
      {{"report", "run", "--out", "other"}, "the results of another run"},
      {{"report", "run", "run", "--out", "run"}, "the results of another run"},
      {{"report", "deep/models/a", "--out", "deep"}, "could replace the record"},
      {{"report", "run", "other", "--out", "trend"}, "no two of the runs have a case with the same id"},
      {{"report", "run", "run", "--baseline", "run"}, "--baseline is for one run"},
      {{"report", "run", "--format", "pdf"}, "Choose from: html, xlsx, markdown, csv"},
      {{"report", "nowhere"}, "cannot read nowhere"},
  }));
  const auto outcome = run_program(folder, words);
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
  CHECK(record::read_run(folder / "deep/models/a").cases.size() == 2);
}
