#include "run_outcome.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "progress.hpp"
#include "wisdom/analysis/case_names.hpp"
#include "wisdom/analysis/findings.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/views/case_view.hpp"
#include "wisdom/report/views/profile_view.hpp"
#include "wisdom/report/views/run_view.hpp"

namespace wisdom::cli {
namespace {

using report::Paragraph;
using report::Tone;

constexpr std::size_t kCasesOnScreen = 60;

Exit judge_cases(const record::Run& run, report::Document& document) {
  auto code = Exit::ok;
  const auto names = analysis::CaseNames::of(run.cases);
  for (const auto& result : run.cases) {
    if (failed_unexpectedly(result)) code = worse(code, Exit::case_failed);
    for (const auto& reason : exceeded(result, compare::parse_budgets(result.settings.budget))) {
      document.emplace_back(Paragraph{fmt::format("{}: {}", names(result.id), reason), Tone::bad});
      code = worse(code, Exit::regression);
    }
  }
  return code;
}

std::string where_it_went(const record::Run& run, suite::ResultsFolder& folder) {
  const auto shown = [&](const char* name) { return (folder.shown() / name).string(); };
  auto text = "\nWrote " + shown("{run.json,report.html,report.xlsx}");
  if (by_model(run).size() > 1) text += fmt::format(", and the same for each model under {}", shown("models"));
  if (folder.files().has(suite::kFailedName)) {
    text += fmt::format(
        "\nTo run what is not ok again, into the same record: wisdom-bench suite {} --out {} --retry-failed",
        shell_word(shown("failed.json")), shell_word(folder.shown().string()));
  }
  return text;
}

}  // namespace

std::vector<Flag> output_flags(std::vector<Flag> more) {
  more.insert(more.end(), {out_flag("Where the results go (default results/<name>/<time>)"),
                           json_flag("Print run.json on stdout, and nothing else there")});
  return more;
}

report::ReportOptions report_options(suite::ResultsFolder& folder) {
  return {.claim = [&folder](const fs::path& name) { folder.files().claim(name); }};
}

report::Document save_run(const record::Run& run, suite::ResultsFolder& folder) {
  folder.write_record(run);
  if (run.cases.empty()) return {};
  report::write_reports(run, folder.path(), report_options(folder));
  return {Paragraph{where_it_went(run, folder)}};
}

Outcome outcome_of(const record::Run& run, suite::ResultsFolder& folder, const Arguments& arguments) {
  const bool single = run.cases.size() == 1;
  auto document =
      single ? report::case_view(run.cases.front(), kSentencesOnScreen) : report::run_view(run, kCasesOnScreen);
  if (single && !run.cases.front().profile) append(document, report::findings_view(run.cases.front()));
  append(document, report::profiles_view(run, folder.shown()));
  if (single) append(document, report::python_hint(run.cases.front()));
  if (single) append(document, report::unexpected_pass_view(run));
  const auto code = judge_cases(run, document);
  Outcome outcome{.figures = std::move(document), .save = [&] { return save_run(run, folder); }, .code = code};
  if (single) outcome.troubles = report::failure_view(run.cases.front());
  append(outcome.troubles, warnings_view(run.origin.warnings));
  if (arguments.has("--json")) outcome.print = [&] { metrics::stream_run(run, print); };
  return outcome;
}

}  // namespace wisdom::cli
