#include <algorithm>

#include <fmt/format.h>

#include "lead.hpp"
#include "sheets/tables.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kMostBars = 30;
constexpr std::size_t kMostChartedCases = 6;

Sheet terms_sheet(const std::vector<const Measure*>& measures, std::size_t samples_left_out) {
  Sheet sheet{"Terms", {"term", "meaning"}};
  const auto add = [&](std::string_view term, std::string_view meaning) {
    sheet.rows.push_back({{std::string(term)}, {std::string(meaning)}});
  };
  for (const auto* measure : measures) add(measure->name, measure->meaning);
  add("95% low, 95% high", kIntervalMeaning);
  add("p90, p99", "The time that 90% or 99% of all timed calls did not pass.");
  for (const auto stage : protocol::kStages)
    add(spaced(name_of(stage)), fmt::format("The stage of {}.", meaning_of(stage)));
  add("tokenize, forward, decode",
      "The parts of one call: text to tokens, the model itself, and its outputs to an answer.");
  add("reason", "Why a figure of that row is empty. A case that isn't ok has no figures, whatever it had measured.");
  add("Excel's limits",
      "A sheet is cut after 1,048,000 rows and a text after 32,000 bytes, with a note where that happens.");
  if (samples_left_out > 0) {
    add("raw samples",
        fmt::format("Left out: the run has {}, and a workbook takes {}. run.json has all, and `wisdom-bench "
                    "report` on one model's folder counts only that model's.",
                    samples_left_out, kMostSamples));
  }
  return sheet;
}

std::vector<SheetChart> charts_of(const Survey& survey) {
  const auto total = survey.entries.size();
  const auto rows = std::min(total, kMostBars);
  auto scope = rows < total ? fmt::format(", the first {} of {} cases", rows, total) : "";
  const auto failed = [](const Entry& entry) { return entry.result->failure.has_value(); };
  if (std::ranges::any_of(std::span(survey.entries).first(rows), failed)) scope += " (no bar: the case isn't ok)";
  SheetChart stages{
      ChartKind::stacked_bars, "Stages to the first answer" + scope, "Load", "case", {}, "time (ms)", 0, rows};
  for (const auto name : protocol::kStageNames) stages.values.push_back(spaced(name) + " (ms)");
  if (total > 1) {
    return {stages,
            {ChartKind::bars,
             "Sentence latency" + scope,
             "Cases",
             "case",
             {kLatency.header()},
             kLatency.header(),
             0,
             rows}};
  }
  const auto& result = survey.run->cases.front();
  // In a batch, a sentence's latency is not that of its own tokens.
  if (result.settings.batch > 1) return {stages};
  return {stages,
          {ChartKind::scatter,
           "Latency against length",
           "Sentences",
           "tokens",
           {"latency (ms)"},
           "latency (ms)",
           0,
           result.sentences.size()}};
}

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

Book book_of(const Survey& survey) {
  const auto matrix = make_matrix(survey);
  Book book{.charts = charts_of(survey)};
  auto& summary = book.sheets.emplace_back(summary_sheet(survey, matrix, matrix.measures));
  for (auto& line : lead(survey)) summary.notes.push_back(std::move(line.text));
  summary.notes.insert(summary.notes.end(), matrix.notes.begin(), matrix.notes.end());
  summary.notes.emplace_back(
      "The sheet Cases has each case's intervals, warnings and notes; Terms explains the words.");
  const bool fit = survey.whole_samples <= kMostSamples;
  const bool any = std::ranges::any_of(survey.run->cases, [](const auto& result) { return !result.failure; });
  book.sheets.push_back(cases_sheet(survey));
  for (const auto make : {load_sheet, sentences_sheet, failures_sheet, machine_sheet})
    book.sheets.push_back(make(survey));
  if (fit && any) book.sheets.push_back(samples_sheet(survey));
  book.sheets.push_back(terms_sheet(measures_of(survey), fit ? 0 : survey.whole_samples));
  return book;
}

Book book_of(const Trend& trend) {
  Book book{.sheets = {cases_sheet(trend), terms_sheet(measures_of(trend), 0)}};
  std::size_t row = 0;
  for (const auto& line : std::span(trend.lines).first(std::min(trend.lines.size(), kMostChartedCases))) {
    for (const auto* measure : {&kLatency, &kLoad}) {
      book.charts.push_back({ChartKind::line,
                             fmt::format("The {} of {}", measure->name, clip(line.name, 80)),
                             "Cases",
                             "run",
                             {measure->header()},
                             measure->header(),
                             row,
                             line.points.size()});
    }
    row += line.points.size();
  }
  return book;
}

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
