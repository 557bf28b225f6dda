#include "wisdom/report/files.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/golden.hpp"
#include "support/runs.hpp"
#include "support/scratch.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/record/file.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;
using record::Status;
using report::Format;
using test::case_of;
using test::ended;

namespace {

std::string page_of(const record::Run& run, const record::Run* baseline = nullptr) {
  const test::Scratch folder;
  report::write_reports(run, folder.path(), {baseline, {Format::html}});
  const auto page = read_file(folder / "report.html", Fault::input);
  return page.substr(0, page.find("<style>")) + page.substr(page.find("</style>"));
}

/// Nor an empty cell.
void check_no_stray_number(const std::string& text) {
  for (const char* stray : {"nan", "inf%", "inf ", "inf<", "inf,", "inf\"", "inf\r", "<td></td", "<dd></dd"})
    CHECK_THAT(text, !ContainsSubstring(stray));
}

}  // namespace

TEST_CASE("writing reports can be stopped between them", "[report]") {
  const test::Scratch folder;
  const report::ReportOptions options{.before_each = [] { throw Interrupted{}; }};
  CHECK_THROWS_AS(report::write_reports(record::Run{.cases = {test::made_up_case()}}, folder.path(), options),
                  Interrupted);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("a page starts with the time to the first answer, the latency, their intervals and what failed", "[report]") {
  const auto page = page_of({.cases = {test::made_up_case()}});
  // The median process takes 1.025 times as long as the first, and the slowest 1.05 times.
  CHECK_THAT(page, ContainsSubstring("takes 564 ms from a fresh start. Most of that, 73%, is startup"));
  CHECK_THAT(page, ContainsSubstring("one sentence takes 20.5 ms"));
  CHECK_THAT(page, ContainsSubstring("between 20.0 ms and 21.0 ms") && ContainsSubstring("Nothing failed."));
  CHECK_THAT(page, ContainsSubstring("wisdom-bench --model proverbs.ckpt --threads 2 --repeats 3"));
  CHECK_THAT(page_of({.cases = {test::made_up_case(2)}}), ContainsSubstring("Take these as rough"));
}

TEST_CASE("whatever a case's status, no report holds its partial samples or a number that is none", "[report]") {
  const auto status = static_cast<Status>(GENERATE(range<std::size_t>(1, record::kStatusNames.size())));
  const auto bad = ended(status, case_of("a", "libtorch", 8, 0.777));
  const auto others = GENERATE_COPY(values<std::vector<record::Case>>(
      {{}, {case_of("a", "libtorch")}, {ended(Status::not_run, case_of("b", "openvino"))}}));
  record::Run run{.cases = others};
  run.cases.push_back(bad);
  const test::Scratch folder;
  report::write_reports(run, folder.path(), {&run, {Format::html, Format::xlsx, Format::markdown, Format::csv}});
  for (const char* name : {"report.html", "report.md", "report-cases.csv", "report-load.csv", "report-sentences.csv"}) {
    INFO(name);
    const auto text = read_file(folder / name, Fault::input);
    check_no_stray_number(text);
    CHECK_THAT(text, ContainsSubstring("the cause of") && !ContainsSubstring("15.9"));
  }
}

TEST_CASE("a worker that reports only latencies gets no column and no chart for the rest", "[report]") {
  auto result = test::made_up_case(1);
  result.machine.reset();
  result.model.info.task = "tensors";
  result.processes = {{}};
  for (auto& sentence : result.sentences) sentence = {.text = "x: 1×3", .samples = {{Duration(1)}}};
  const record::Run run{.cases = {result}};
  const auto page = page_of(run);
  check_no_stray_number(page);
  CHECK_THAT(page, ContainsSubstring("one input takes 1 ns") && !ContainsSubstring("tokens") &&
                       !ContainsSubstring("peak memory"));
  CHECK_THAT(report::report_text(std::span(&run, 1), Format::csv, nullptr), !ContainsSubstring("load (ms)"));
}

TEST_CASE("users' text is never markup, a template or a terminal's command", "[report]") {
  const std::string text = "</script><b \"x\">\x1b[2J{{ 1 }}";
  auto result = case_of(text, "libtorch");
  result.sentences[0].text = result.sentences[1].answer.output.get<protocol::Ranking>()->labels[0] =
      result.machine->cpu = text;
  result.labels = {{text, text}};
  result.warnings = {text};
  auto failed = ended(Status::failed, case_of(text, text));
  failed.failure = {text, text, text};
  const record::Run run{.origin = {text, text, {text}, text}, .cases = {result, failed}};
  for (const auto& page : {page_of(run), report::comparison_page(compare::compare_runs(std::span(&run, 1), run, {}))}) {
    CHECK_THAT(page, !ContainsSubstring("<b ") && !ContainsSubstring("\x1b") && !ContainsSubstring("\"x\""));
    CHECK_THAT(page, ContainsSubstring("&lt;/script&gt;&lt;b &quot;x&quot;&gt;\\x1b[2J{{ 1 }}"));
  }
}

TEST_CASE("each model gets its own three files, and the overview links to them", "[report]") {
  record::Run run{.cases = {case_of("one/bert", "libtorch"), case_of("two/bert", "libtorch")}};
  run.cases[1].model.generated = true;
  const test::Scratch folder;
  report::write_reports(run, folder.path());
  CHECK_THAT(read_file(folder / "report.html", Fault::input),
             ContainsSubstring(R"(href="models/bert+2/report.html">two/bert (generated, random weights)<)"));
  CHECK(record::read_run(folder / "models/bert+2").cases.at(0).id == run.cases[1].id);
  CHECK(fs::exists(folder / "models/bert/report.xlsx"));
}

TEST_CASE("with a baseline, a cell shows its change, unless the two cannot be compared", "[report]") {
  const record::Run before{.cases = {case_of("a", "libtorch"), case_of("a", "onnxruntime")}};
  record::Run after{
      .cases = {case_of("a", "libtorch", 1, 1.5), case_of("a", "onnxruntime", 1, 3), case_of("a", "script")}};
  after.cases[1].machine->cpu = "Another CPU";
  CHECK_THAT(page_of(after, &before), ContainsSubstring("+50% ▲ regression") && ContainsSubstring("≠ not comparable") &&
                                          ContainsSubstring("no baseline figure") && !ContainsSubstring("+200%"));
}

TEST_CASE("a suite's Markdown has its matrix, and its failures with the commands that rerun them", "[report]") {
  record::Run run{
      .origin = {"0.1.0", "2026-01-31T10:15:00Z", {"wisdom-bench", "suite", "my suite.json"}},
      .cases = {case_of("a", "libtorch"), case_of("a", "onnxruntime", 1, 0.5),
                ended(Status::timeout, case_of("b", "libtorch")), ended(Status::failed, case_of("b", "onnxruntime"))}};
  run.cases[3].expect_failure = "its graph is broken";
  test::check_golden("tests/report/golden/suite.md",
                     report::report_text(std::span(&run, 1), Format::markdown, nullptr));
}

TEST_CASE("a trend runs in the order of time, by commit, and compares across a failed run", "[report]") {
  const auto run_of = [](const char* day, const char* commit, const record::Case& result) {
    return record::Run{{.started = fmt::format("2026-01-{}T10:00:00Z", day), .commit = commit}, {result}};
  };
  const std::vector runs{run_of("03", "ccccccc0", test::with_latency_times(2)),
                         run_of("01", "aaaaaaa0", test::made_up_case()),
                         run_of("02", "bbbbbbb0", ended(Status::crashed, test::made_up_case()))};
  const test::Scratch folder;
  report::write_trend(runs, folder.path(), {.formats = {Format::html, Format::xlsx}});
  const auto page = read_file(folder / "report.html", Fault::input);
  check_no_stray_number(page);
  CHECK_THAT(page, ContainsSubstring("from 20.5 ms when first measured to 41.0 ms") &&
                       ContainsSubstring("+100% ▲ regression"));
  CHECK(page.find(">aaaaaaa<") < page.find(">bbbbbbb<"));
  CHECK_THAT(page, ContainsSubstring(">bbbbbbb<") && ContainsSubstring("✕ crashed in inference"));
}
