#include "views/remarks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "views/case_cells.hpp"
#include "views/phrases.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

std::string without_numbers(std::string text) {
  std::erase_if(text, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; });
  return text;
}

void gather_kind(std::vector<Remark>& remarks, std::span<const Remarks> cases, bool is_warning) {
  const auto texts = is_warning ? &Remarks::warnings : &Remarks::notes;
  // A note's numbers are settings, which one case's cannot stand for.
  const auto kind_of = [&](const std::string& text) { return is_warning ? without_numbers(text) : text; };
  std::map<std::string, std::set<std::size_t>> of_kind, of_text;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    for (const auto& text : cases[at].*texts) {
      of_kind[kind_of(text)].insert(at);
      of_text[text].insert(at);
    }
  }
  for (std::size_t at = 0; at < cases.size(); ++at) {
    for (const auto& text : cases[at].*texts) {
      const auto& same = of_text.at(text);
      if (of_kind.at(kind_of(text)).size() < cases.size()) {
        if (*same.begin() == at) remarks.push_back({text, is_warning, {same.begin(), same.end()}});
      } else if (at == 0) {
        const bool exact = same.size() == cases.size();
        remarks.push_back(
            {exact ? text
                   : fmt::format("{} (These numbers are of {}; every case has this warning.)", text, cases[at].name),
             is_warning});
      }
    }
  }
}

}  // namespace

std::vector<Remark> gather_remarks(std::span<const Remarks> cases) {
  std::vector<Remark> remarks;
  for (const bool is_warning : {true, false}) gather_kind(remarks, cases, is_warning);
  return remarks;
}

std::vector<Remark> gather_remarks(const analysis::AnalyzedRun& analyzed) {
  std::vector<Remarks> cases;
  std::vector<std::size_t> places;
  std::vector<Remark> of_failures;
  for (std::size_t at = 0; at < analyzed.entries.size(); ++at) {
    const auto& entry = analyzed.entries[at];
    if (entry.result->failure) {
      for (const auto& warning : entry.summary.warnings) of_failures.push_back({warning, true, {at}});
      continue;
    }
    cases.push_back({entry.name, entry.summary.warnings, notes(*entry.result)});
    places.push_back(at);
  }
  auto remarks = gather_remarks(cases);
  for (auto& remark : remarks) {
    for (auto& place : remark.cases) place = places[place];
  }
  remarks.insert(std::ranges::find(remarks, false, &Remark::is_warning), of_failures.begin(), of_failures.end());
  return remarks;
}

Table remarks_table(const analysis::AnalyzedRun& analyzed, std::size_t most) {
  constexpr std::size_t kMostNamedInRemark = 3;
  const auto remarks = gather_remarks(analyzed);
  Table table{.columns = {{"kind"}, {"what"}, {"cases"}}};
  if (remarks.size() > most) table.notes = {fmt::format("… and {} more. The workbook has all.", remarks.size() - most)};
  for (const auto& [text, is_warning, cases] : std::span(remarks).first(std::min(remarks.size(), most))) {
    Cell named{cases.empty() ? "all" : ""};
    for (const auto place : std::span(cases).first(std::min(cases.size(), kMostNamedInRemark)))
      named.text += (named.text.empty() ? "" : "; ") + analyzed.entries[place].name;
    if (cases.size() > kMostNamedInRemark)
      named.text += fmt::format("; and {} more", cases.size() - kMostNamedInRemark);
    if (!cases.empty()) named.link = link_to(analyzed.entries[cases.front()]);
    const auto tone = is_warning ? Tone::warning : Tone::plain;
    table.add_row({toned_cell({is_warning ? "warning" : "note", tone}), {clip(text, 600)}, std::move(named)}, tone);
  }
  return table;
}

}  // namespace wisdom::report
