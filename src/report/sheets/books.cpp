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

}  // namespace wisdom::report
