#include <algorithm>
#include <iterator>

#include "lead.hpp"
#include "sheets/tables.hpp"

namespace wisdom::report {
namespace {

/// The columns that are named, as far as the sheet has them.
Table columns_of(const Sheet& sheet, const std::vector<std::string>& headers) {
  Sheet part{.rows = std::vector<std::vector<Value>>(sheet.rows.size())};
  for (const auto& header : headers) {
    const auto column = sheet.column(header);
    if (!column) continue;
    part.headers.push_back(header);
    for (std::size_t at = 0; at < part.rows.size(); ++at) part.rows[at].push_back(sheet.rows[at][*column]);
  }
  return to_table(part);
}

void add_case_tables(Document& document, const Survey& survey) {
  const auto load = load_sheet(survey);
  std::vector<std::string> medians;
  std::ranges::copy_if(load.headers, std::back_inserter(medians), [](const std::string& header) {
    return header.ends_with("(ms)") && header.find("95%") == std::string::npos;
  });
  if (!medians.empty()) document.insert(document.end(), {Heading{"Load"}, columns_of(load, medians)});
  document.insert(
      document.end(),
      {Heading{"Sentences"}, columns_of(sentences_sheet(survey), {"sentence", "tokens", "latency (ms)", "output tokens",
                                                                  "answer", "reference", "reference's rank"})});
}

}  // namespace

std::string markdown_of(const Survey& survey) {
  Document document{Heading{"wisdom-bench, " + run_name(survey.run->origin)}};
  for (auto& line : lead(survey)) document.emplace_back(std::move(line));
  const auto matrix = make_matrix(survey);
  const std::span measures = matrix.measures;
  // Across several columns, one table of all figures would be too wide to read.
  const auto step = matrix.columns.size() > 1 ? 1 : measures.size();
  for (std::size_t at = 0; at < measures.size() && !matrix.rows.empty(); at += step) {
    auto sheet = summary_sheet(survey, matrix, measures.subspan(at, step));
    if (at == 0 && !sheet.legend.empty()) document.emplace_back(Paragraph{sheet.legend});
    if (matrix.columns.size() > 1) document.emplace_back(Heading{measures[at]->header()});
    if (matrix.columns.size() > 1 && !survey.baseline) sheet.upper_headers.erase(sheet.upper_headers.begin());
    document.emplace_back(to_table(sheet));
  }
  for (const auto& note : matrix.notes) document.emplace_back(Paragraph{note});
  if (survey.entries.size() == 1 && !survey.run->cases.front().failure) add_case_tables(document, survey);
  if (const auto failures = failures_sheet(survey); !failures.rows.empty()) {
    document.insert(document.end(), {Heading{"Failures"}, to_table(failures)});
    for (const auto& note : failures.notes) document.emplace_back(Paragraph{note});
  }
  auto remarks = columns_of(cases_sheet(survey), {"case", "warnings", "notes"});
  std::erase_if(remarks.rows, [](const Row& row) { return row.cells[1] == "none" && row.cells[2] == "none"; });
  if (!remarks.rows.empty()) document.insert(document.end(), {Heading{"Warnings and notes"}, std::move(remarks)});
  return to_markdown(document);
}

std::string markdown_of(const Trend& trend) {
  Document document{Heading{"wisdom-bench, trend"}};
  for (auto& line : lead(trend)) document.emplace_back(std::move(line));
  std::vector<std::string> headers{"case", "run", "status"};
  for (const auto* measure : measures_of(trend)) {
    if (measure != &kRate && measure != &kFirstAnswer) headers.push_back(measure->header());
  }
  headers.insert(headers.end(), {"verdict", "reason"});
  document.emplace_back(columns_of(cases_sheet(trend), headers));
  return to_markdown(document);
}

}  // namespace wisdom::report
