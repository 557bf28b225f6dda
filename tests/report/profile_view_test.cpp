#include "wisdom/report/views/profile_view.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/cases.hpp"
#include "support/golden.hpp"
#include "support/scratch.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/render/terminal.hpp"
#include "wisdom/report/views/case_view.hpp"

using namespace wisdom;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

namespace {

record::Case profiled_case() {
  auto result = test::made_up_case();
  auto& profile = result.profile.emplace();
  profile.stages["startup"] = {420ms,
                               protocol::Usage{400'000'000, 9'000'000, 0, 16'000, 0, 120'000'000},
                               {{"imports", 390ms}},
                               {{"torch", 300ms}, {"numpy", 90ms}},
                               {{"import torch._C", 200ms}}};
  profile.stages["checkpoint"] = {.time = 100ms, .activities = {{"weight initialisation", 80ms}}};
  profile.stages["first_inference"] = {.time = 80ms};
  profile.inference = {.phase = {100ms},
                       .calls = 4,
                       .unprofiled = 80ms,
                       .layers = {{"layer 9/fc1", 30ms}, {"layer 10/fc1", 30ms}, {"layer 9/fc2", 20ms}},
                       .operators = {{"<b>addmm", 90ms, 288}}};
  profile.trace_file = "traces/proverbs.json";
  return result;
}

/// From the record as it is read back.
std::string report_of(const record::Case& result, const char* file) {
  const test::Scratch folder;
  metrics::write_run(record::Run{.cases = {result}}, folder / record::kFileName);
  report::write_reports(record::read_run(folder.path()), folder.path(),
                        {nullptr, {report::Format::html, report::Format::csv}});
  return read_file(folder / file, Fault::input);
}

}  // namespace

TEST_CASE("a profile starts with known costs and its own, and its shares add up", "[report]") {
  test::check_golden("tests/report/golden/profile.txt",
                     to_terminal(report::profiles_view({.cases = {profiled_case()}}, "out"), report::Colour::off));
}

TEST_CASE("a page has the profile and the findings, and names stay text in it", "[report]") {
  CHECK_THAT(report_of(profiled_case(), "report.html"),
             ContainsSubstring("weight initialisation: 80.0 ms, which is 80% of checkpoint") &&
                 ContainsSubstring("1.25 times as long for a call") && ContainsSubstring("&lt;b&gt;addmm") &&
                 !ContainsSubstring("<b>addmm") && ContainsSubstring("about 25 sentences") &&
                 !ContainsSubstring("% of load is"));
}

TEST_CASE("every report has a GPU's steps, its memory and its name", "[report]") {
  auto result = test::made_up_case();
  result.settings.device = "cuda";
  result.model.info.device = "Example GPU";
  result.model.info.driver = "570.1";
  for (auto& process : result.processes) {
    process.steps["prepare"] = {{"context", 20ms}, {"copy to device", 9ms}};
    process.peak_device_bytes = 450'000'000;
  }
  test::check_golden("tests/report/golden/gpu.txt", to_terminal(report::case_view(result, 20), report::Colour::off));
  CHECK_THAT(report_of(result, "report.html"), ContainsSubstring("cuda (Example GPU, driver 570.1)") &&
                                                   ContainsSubstring("copy to device") && ContainsSubstring("450 MB"));
  CHECK_THAT(report_of(result, "report-load.csv"),
             ContainsSubstring(R"x("prepare: context (ms)","prepare: copy to device (ms)","peak GPU memory (MB)")x") &&
                 ContainsSubstring(",20,9,450"));
}
