#include "planning.hpp"

#include "console.hpp"
#include "progress.hpp"
#include "wisdom/compare/budget.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::cli {

void check_plan(const suite::Plan& plan) {
  for (const auto& planned : plan.cases) std::ignore = compare::parse_budgets(planned.job.settings.budget);
  tell_warnings(plan.warnings);
}

void check_room(suite::ResultsFolder& folder, const suite::Plan& plan) {
  record::Run run;
  for (const auto& planned : plan.cases) {
    run.cases.push_back({.settings = planned.job.settings});
    if (planned.job.settings.profile) folder.files().check_folder("traces");
  }
  for (const char* name : {"cases", "logs"}) folder.files().check_folder(name);
  folder.check_room(run);
}

Exit list_cases(std::span<const suite::Planned> cases, const Arguments& arguments) {
  auto listed = Json::array();
  std::string lines;
  for (const auto& planned : cases) {
    listed.push_back({{"id", planned.job.id}, {"settings", planned.job.settings}, {"labels", planned.labels}});
    lines += printable(planned.job.id) + '\n';
  }
  print(arguments.has("--json") ? dump_json({{"cases", listed}}, 2) + '\n' : inert_in_logs(lines));
  tell({report::Paragraph{counted(cases.size(), "case")}});
  return Exit::ok;
}

}  // namespace wisdom::cli
