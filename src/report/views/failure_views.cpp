#include <fmt/format.h>

#include "views/commands.hpp"
#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "wisdom/analysis/failures.hpp"

namespace wisdom::report {

using namespace analysis;

Table failures_table(const AnalyzedRun& analyzed) {
  Table table{"Failures",
              {{"case"}, {"status"}, {"expected"}, {"message"}, {"it happened"}, {"what to do"}, {"short name"}}};
  for (const auto& group : group_failures(*analyzed.run)) {
    for (const auto* result : group.cases) {
      table.add_row({{marked_id(*result)},
                     toned_cell({outcome(*result), marked_outcome(*result).tone}),
                     {group.expected ? "yes" : "no"},
                     text_cell(result->failure->message),
                     {group.pattern},
                     {group.advice},
                     {analyzed.entry_of(result).name}});
    }
  }
  if (table.rows.empty()) table.notes.emplace_back("No case failed.");
  if (const auto command = rerun_command(analyzed)) table.notes = {command->purpose, command->text};
  for (const auto* result : unexpected_passes(*analyzed.run))
    table.notes.push_back(unexpected_pass_text(analyzed.entry_of(result).name, *result));
  return table;
}

void add_failures(Blocks& blocks, const AnalyzedRun& analyzed) {
  const auto groups = group_failures(*analyzed.run);
  const auto passes = unexpected_passes(*analyzed.run);
  if (groups.empty() && passes.empty()) return;
  blocks.emplace_back(Heading{"Failures, by cause"});
  Table causes{.columns = {{"cause"}, {"expected"}, {"cases"}, {"which"}, {"what to do"}}};
  for (const auto& group : groups) {
    causes.add_row({toned_cell({group.cause, marked_outcome(*group.cases.front()).tone}),
                    {group.expected ? "yes" : "no"},
                    count_cell(group.cases.size()),
                    cases_cell(analyzed, group.cases),
                    {.text = group.advice, .below = {aside(fmt::format("It happened {}.", group.pattern))}}});
  }
  if (const auto command = rerun_command(analyzed)) {
    blocks.emplace_back(Verbatim{command->purpose, command->text});
  } else {
    blocks.emplace_back(Paragraph{"Nothing needs to be run again."});
  }
  if (!groups.empty()) blocks.emplace_back(std::move(causes));
  for (const auto* result : passes) {
    blocks.emplace_back(Paragraph{unexpected_pass_text(analyzed.entry_of(result).name, *result), Tone::warning});
  }
}

}  // namespace wisdom::report
