#include "wisdom/report/views/history_view.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/analysis/case_names.hpp"

namespace wisdom::report {
namespace {

using compare::History;
using compare::LastingChange;

constexpr std::size_t kMostSlowdownLines = 3;
constexpr std::size_t kMostChangeRows = 50;
constexpr std::size_t kMostHistoryNotes = 20;

std::string when(const History& history, std::size_t run) {
  const auto& [name, started, commit] = history.runs[run];
  return fmt::format("{:.10} ({})", started, name.empty() ? fmt::format("run {}", run + 1) : name);
}

/// Empty unless both records have one.
std::string commits_of(const History& history, const LastingChange& change, std::string_view between) {
  const auto& from = history.runs[change.previous_run].commit;
  const auto& to = history.runs[change.creeps ? history.runs.size() - 1 : change.run].commit;
  if (!from || !to) return "";
  return from == to ? fmt::format("{:.7} in both", *to) : fmt::format("{:.7}{}{:.7}", *from, between, *to);
}

analysis::CaseNames names_in(const History& history) {
  std::vector<std::string> ids;
  ids.reserve(history.levels.size() + history.changes.size());
  for (const auto& level : history.levels) ids.push_back(level.first.first);
  for (const auto& change : history.changes) ids.push_back(change.id);
  return analysis::CaseNames(ids);
}

std::string size_of(const LastingChange& change) {
  return fmt::format("{} → {}", change.metric->text(change.before), change.metric->text(change.after));
}

}  // namespace

std::vector<Paragraph> standing_slowdowns(const History& history) {
  std::vector<Paragraph> lines;
  const auto names = names_in(history);
  for (const auto& change : history.changes) {
    if (!change.is_standing_slowdown() || lines.size() == kMostSlowdownLines) break;
    lines.push_back({fmt::format("Slower since {}: {} {} {}, {}, for {}.", when(history, change.run),
                                 change.metric->key, change.creeps ? "has crept by" : "rose by",
                                 compare::format_change(change.share()).substr(1), size_of(change), names(change.id)),
                     Tone::bad});
  }
  return lines;
}

Table changes_table(const History& history) {
  const auto names = names_in(history);
  Table table{.columns = {{"case"}, {"figure"}, {"change"}, {"level"}, {"first run"}, {"commits"}, {"now"}}};
  for (const auto& change : history.changes) {
    if (table.rows.size() == kMostChangeRows) {
      table.notes.push_back(
          fmt::format("… and {} more; history --json has them all", history.changes.size() - kMostChangeRows));
      break;
    }
    const auto* state = change.of_machine ? "the machine's"
                        : !change.stands  ? "undone"
                        : change.creeps   ? "creeps"
                                          : "stands";
    table.add_row({{names(change.id)},
                   {std::string(change.metric->key)},
                   number_cell(change.share(), compare::format_change(change.share())),
                   {size_of(change)},
                   {when(history, change.run)},
                   {commits_of(history, change, "..")},
                   {state}},
                  change.is_standing_slowdown() ? Tone::bad : Tone::plain);
    if (change.differences.empty()) continue;
    const auto note = fmt::format("What differs {} {}, for {}: {}", change.creeps ? "since" : "at",
                                  when(history, change.run), names(change.id), fmt::join(change.differences, "; "));
    if (std::ranges::count(table.notes, note) == 0) table.notes.push_back(note);
  }
  table.drop_empty_columns();
  return table;
}

Document history_view(const History& history) {
  Document document;
  for (auto& line : standing_slowdowns(history)) document.emplace_back(std::move(line));
  const auto span =
      fmt::format("{} of {}, from {:.10} to {:.10}", counted(history.runs.size(), "run"),
                  counted(history.cases, "case"), history.runs.front().started, history.runs.back().started);
  if (history.is_slower()) {
    document.emplace_back(Paragraph{span + "."});
  } else {
    document.emplace_back(Paragraph{
        fmt::format("{} in {}.", history.changes.empty() ? "No lasting change shows" : "No slowdown stands", span),
        Tone::strong});
  }
  if (!history.changes.empty()) document.emplace_back(changes_table(history));
  if (history.is_slower()) {
    const auto ends = commits_of(history, history.changes.front(), " ");
    if (!ends.empty() && !ends.ends_with("both"))
      document.emplace_back(
          Paragraph{fmt::format("To find the commit: wisdom-bench bisect {}, with the flags of that case.", ends)});
  }
  std::vector<std::string> notes;
  for (const auto& note : std::span(history.notes).first(std::min(history.notes.size(), kMostHistoryNotes)))
    notes.push_back("note: " + note);
  if (notes.size() < history.notes.size())
    notes.push_back(fmt::format("… and {} more; --json has them all", history.notes.size() - notes.size()));
  if (!notes.empty()) document.emplace_back(Paragraph{fmt::format("{}", fmt::join(notes, "\n")), Tone::warning});
  return document;
}

}  // namespace wisdom::report
