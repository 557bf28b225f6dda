#include "closing.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "console.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/figures.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/case_view.hpp"
#include "wisdom/report/files.hpp"
#include "wisdom/report/findings.hpp"
#include "wisdom/report/phrases.hpp"
#include "wisdom/report/profile_view.hpp"
#include "wisdom/report/run_view.hpp"

namespace wisdom::cli {
namespace {

using report::Paragraph;
using report::Tone;

constexpr std::size_t kSentencesOnScreen = 20;
constexpr std::size_t kCasesOnScreen = 60;

/// "1:02:03"
std::string clock_time(Duration time) {
  const auto seconds = std::chrono::round<std::chrono::seconds>(time).count();
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string prefix(const suite::Progress& progress) {
  if (progress.total == 0) return fmt::format("[{}]", clock_time(progress.elapsed));
  const auto left =
      progress.left && progress.done < progress.total ? fmt::format(", about {} left", clock_time(*progress.left)) : "";
  return fmt::format("[{}/{} done in {}{}]", progress.done, progress.total, clock_time(progress.elapsed), left);
}

void show_progress(const suite::Progress& progress, const std::string& id, const std::string& activity) {
  if (progress.total == 1) {
    show_activity(activity);
  } else if (progress.total == 0 || has_live_progress()) {
    show_activity(fmt::format("{} {}: {}", prefix(progress), id, activity));
  }
}

void show_finished(const suite::Progress& progress, const record::Case& result) {
  if (progress.total == 1 && progress.done == 1) return;
  const auto figures = result.failure
                           ? ""
                           : fmt::format(", load {}, sentence {}", format_ns(stats::median(load_times(result))),
                                         format_ns(stats::median(sentence_latencies(result))));
  tell({Paragraph{fmt::format("{} {}: {}{}", prefix(progress), printable(result.id), report::outcome(result), figures),
                  failed_unexpectedly(result) ? Tone::bad : Tone::plain}});
}

Exit judge_cases(const record::Run& run, report::Document& document) {
  auto code = Exit::ok;
  for (const auto& result : run.cases) {
    if (failed_unexpectedly(result)) code = worse(code, Exit::case_failed);
    for (const auto& reason : exceeded(result, compare::parse_budgets(result.settings.budget))) {
      document.emplace_back(Paragraph{fmt::format("{}: {}", result.id, reason), Tone::bad});
      code = worse(code, Exit::regression);
    }
  }
  return code;
}

std::string where_it_went(const record::Run& run, const suite::ResultsFolder& folder) {
  const auto shown = [&](const char* name) { return (folder.shown() / name).string(); };
  auto text = "\nWrote " + shown("{run.json,report.html,report.xlsx}");
  if (by_model(run).size() > 1) text += fmt::format(", and the same for each model under {}", shown("models"));
  if (fs::exists(folder.path() / "failed.json")) {
    text += fmt::format(
        "\nTo run what is not ok again, into the same record: wisdom-bench suite {} --out {} --retry-failed",
        shell_word(shown("failed.json")), shell_word(folder.shown().string()));
  }
  return text;
}

}  // namespace

std::vector<Flag> output_flags(std::vector<Flag> more) {
  more.insert(more.end(), {{"--out", "DIR", "Where the results go (default results/<name>/<time>)"},
                           {"--json", "", "Print run.json on stdout, and nothing else there"}});
  return more;
}

void check_plan(const suite::Plan& plan) {
  for (const auto& planned : plan.cases) std::ignore = compare::parse_budgets(planned.job.settings.budget);
  tell_warnings(plan.warnings);
}

void check_subfolders(const suite::ResultsFolder& folder, const suite::Plan& plan) {
  std::set<std::string_view> names{"cases", "logs"};
  for (const auto& planned : plan.cases) {
    const auto& settings = planned.job.settings;
    if (settings.profile) names.insert("traces");
    if (subject(settings) != subject(plan.cases.front().job.settings)) names.insert("models");
  }
  for (const auto name : names) folder.check_subfolder(name);
}

Exit list_cases(std::span<const suite::Planned> cases, const Arguments& arguments) {
  auto listed = Json::array();
  std::string lines;
  for (const auto& planned : cases) {
    listed.push_back({{"id", planned.job.id}, {"settings", planned.job.settings}, {"labels", planned.labels}});
    lines += printable(planned.job.id) + '\n';
  }
  print(arguments.has("--json") ? dump_json({{"cases", listed}}, 2) + '\n' : lines);
  tell({Paragraph{counted(cases.size(), "case")}});
  return Exit::ok;
}

suite::Watcher console_watcher() {
  return {show_download, show_progress, show_finished,
          [](const record::Case& result) { tell(report::case_view(result, kSentencesOnScreen)); }};
}

void tell_warnings(std::span<const std::string> warnings) {
  for (const auto& warning : warnings) tell({Paragraph{"warning: " + warning, Tone::warning}});
}

Exit close_run(const record::Run& run, const suite::ResultsFolder& folder, const Arguments& arguments) {
  const auto show_text = arguments.has("--json") ? tell : show;
  const bool single = run.cases.size() == 1;
  auto document =
      single ? report::case_view(run.cases.front(), kSentencesOnScreen) : report::run_view(run, kCasesOnScreen);
  if (single && !run.cases.front().profile) append(document, report::findings_view(run.cases.front()));
  append(document, report::profiles_view(run, folder.shown()));
  if (single) append(document, report::python_hint(run.cases.front()));
  if (single) append(document, report::unexpected_pass_view(run));
  const auto code = judge_cases(run, document);
  // Before saving, so that a full disk doesn't take the figures with it.
  show_text(document);
  if (single) tell(report::failure_view(run.cases.front()));
  tell_warnings(run.origin.warnings);

  folder.write_record(run);
  if (!run.cases.empty()) {
    report::write_reports(run, folder.path());
    show_text({Paragraph{where_it_went(run, folder)}});
  }
  if (arguments.has("--json")) stream_run(run, print);
  return code;
}

}  // namespace wisdom::cli
