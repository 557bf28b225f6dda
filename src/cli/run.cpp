#include <fmt/format.h>

#include "console.hpp"
#include "measuring.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/report/case_view.hpp"
#include "wisdom/suite/results_folder.hpp"

namespace wisdom::cli {
namespace {

constexpr std::size_t kSentencesOnScreen = 20;

Exit run(const Arguments& arguments) {
  const auto job = runner::make_job(read_settings(arguments));
  const auto budgets = compare::parse_budgets(job.settings.budget);
  require_model(job.settings);
  const suite::ResultsFolder folder(arguments.one("--out"), subject(job.settings));
  folder.clear();

  record::Run run{.origin = origin_of(arguments)};
  const auto& result = run.cases.emplace_back(run_case(job, console_observer()));
  const auto show_text = arguments.has("--json") ? tell : show;
  // Before saving, so that a full disk doesn't take the figures with it.
  show_text(report::case_view(result, kSentencesOnScreen));
  tell(report::failure_view(result));
  show_text(report::python_hint(result));
  const auto over = exceeded(result, budgets);
  for (const auto& reason : over) show_text({report::Paragraph{"\nover budget: " + reason, report::Tone::bad}});
  save(run, folder.path());
  show_text(
      {report::Paragraph{fmt::format("\nWrote {}", (folder.path() / "{run.json,report.html,report.xlsx}").string())}});
  if (arguments.has("--json")) print(read_file(folder.path() / record::kFileName, Fault::input));
  if (!over.empty()) return Exit::regression;
  return result.failure ? Exit::case_failed : Exit::ok;
}

}  // namespace

Command run_command() {
  return {"run", "Time a model's load, stage by stage, and each sentence once it is loaded",
          setting_flags({{"--out", "DIR", "Where the results go (default results/<model>/<time>)"},
                         {"--json", "", "Print run.json on stdout, and nothing else there"}}),
          run};
}

}  // namespace wisdom::cli
