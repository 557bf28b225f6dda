#include "views/case_cells.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "views/phrases.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

using namespace analysis;

Entries entries_of(const AnalyzedRun& analyzed) {
  Entries entries;
  entries.reserve(analyzed.entries.size());
  for (const auto& entry : analyzed.entries) entries.push_back(&entry);
  return entries;
}

std::string model_page(const AnalyzedCase& entry) {
  return entry.folder.empty() ? "" : fmt::format("models/{}/report.html", entry.folder);
}

std::string link_to(const AnalyzedCase& entry) {
  return entry.place < kMostSections ? fmt::format("{}#{}", model_page(entry), anchor_of(entry)) : model_page(entry);
}

std::string anchor_of(const AnalyzedCase& entry) { return fmt::format("case-{}", entry.place + 1); }

Cell cases_cell(const AnalyzedRun& analyzed, const std::vector<const record::Case*>& cases) {
  constexpr std::size_t kMostNamedCases = 3;
  Cell cell{.text = analyzed.entry_of(cases.front()).name, .link = link_to(analyzed.entry_of(cases.front()))};
  for (std::size_t at = 1; at < std::min(cases.size(), kMostNamedCases); ++at)
    cell.below.push_back({analyzed.entry_of(cases[at]).name});
  if (cases.size() > kMostNamedCases)
    cell.below.push_back({fmt::format("and {} more", cases.size() - kMostNamedCases)});
  return cell;
}

Cell text_cell(std::string text) { return {trim(text).empty() ? "(none)" : std::move(text)}; }

Cell figure_cell(const AnalyzedCase& entry, const Metric& metric) {
  constexpr std::size_t kLongestCause = 70;
  const auto& result = *entry.result;
  if (result.failure) {
    auto cell = toned_cell(marked_outcome(result));
    cell.below = {{brief_cause(result, kLongestCause)}};
    if (entry.before) cell.below.push_back({"it was ok before", Tone::bad});
    return cell;
  }
  const auto value = entry.figure(metric);
  if (!value) return gap_cell(metric.is_of_task() ? "has none" : "not reported by its worker");
  auto cell = number_cell(value->median, metric.text(value->median));
  if (entry.comparison) cell.below = {change_line(baseline_change(entry, metric))};
  return cell;
}

void add_figure_columns(Table& table, const Entries& entries, std::span<const Metric* const> figures) {
  for (const auto* metric : figures) {
    table.add_column({std::string(metric->name), Align::right}, entries, [&](const AnalyzedCase* entry) {
      return entry->result->failure && metric != figures.front() ? Cell{.merged = true} : figure_cell(*entry, *metric);
    });
  }
}

Table tidy_table(std::string name, const Entries& entries) {
  Table table{.name = std::move(name), .units = Units::in_headers};
  table.add_column({"case"}, entries, [](const AnalyzedCase* entry) { return Cell{marked_id(*entry->result)}; });
  table.add_column({"status"}, entries, [](const AnalyzedCase* entry) {
    return toned_cell({std::string(name_of(entry->result->status)), marked_outcome(*entry->result).tone});
  });
  table.add_column({"reason"}, entries, [](const AnalyzedCase* entry) {
    const auto& result = *entry->result;
    return Cell{result.failure ? fmt::format("{}: {}", outcome(result), brief_cause(result, 200)) : ""};
  });
  return table;
}

}  // namespace wisdom::report
