#include "planning.hpp"

#include <set>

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
  tell({report::Paragraph{counted(cases.size(), "case")}});
  return Exit::ok;
}

}  // namespace wisdom::cli
