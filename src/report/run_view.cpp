#include "wisdom/report/run_view.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reading_tables.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/alternatives.hpp"
#include "wisdom/report/failures.hpp"
#include "wisdom/report/phrases.hpp"
#include "wisdom/report/sweeps.hpp"

namespace wisdom::report {
namespace {

using record::Case;
using record::Run;

constexpr std::size_t kMostSideBySide = 5;

std::string shown(const std::optional<stats::Estimate>& estimate, Unit (*unit_for)(double) = time_unit) {
  return estimate ? unit_for(estimate->median).format(estimate->median) : "–";
}

/// Without the model's name where all cases have the same, and marked if the model is generated.
class Names {
 public:
  explicit Names(const Run& run) {
    if (by_model(run).size() == 1) prefix_ = subject(run.cases.front().settings) + " ";
  }

  std::string operator()(const Case& result) const {
    if (prefix_.empty()) return result.id + (result.model.generated ? " (generated)" : "");
    return result.id.starts_with(prefix_) ? result.id.substr(prefix_.size()) : result.id;
  }

  [[nodiscard]] bool one_model() const { return !prefix_.empty(); }

 private:
  std::string prefix_;
};

std::string headline(const Run& run, const Names& names) {
  std::map<record::Status, std::size_t> counts;
  for (const auto& result : run.cases) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, spaced(name_of(status))));
  return fmt::format("{}{}: {}", names.one_model() ? model_name(run.cases.front()) + " · " : "",
                     counted(run.cases.size(), "case"), fmt::join(parts, ", "));
}

void add(Document& document, Table table, std::size_t most_rows) {
  if (table.rows.empty()) return;
  if (table.rows.size() > most_rows)
    table.footer = fmt::format("… and {} more, in the reports", table.rows.size() - most_rows);
  table.rows.resize(std::min(table.rows.size(), most_rows));
  table.drop_empty_columns();
  document.emplace_back(std::move(table));
}

Table stage_table(const Run& run, const Names& names) {
  Table table{.columns = {{"Stages; engines draw their lines differently"}}};
  std::vector<record::Summary> summaries;
  for (const auto& result : run.cases) {
    if (result.failure) continue;
    table.columns.push_back({names(result), Align::right});
    summaries.push_back(summarize(result));
  }
  for (const auto stage : protocol::kStages) {
    if (std::ranges::none_of(summaries, [&](const auto& summary) { return summary.stages.contains(stage); })) continue;
    auto& cells = table.rows.emplace_back().cells = {spaced(name_of(stage))};
    for (const auto& summary : summaries)
      cells.push_back(summary.stages.contains(stage) ? shown(summary.stages.at(stage)) : "none");
  }
  return table;
}

Table alternative_table(const Run& run, const Names& names) {
  Table table{.columns = {{"Answers", Align::left, 60}, {"against", Align::left, 60}, {"speed-up", Align::right}, {}}};
  for (const auto& [result, reference, speed_up, agreement] : find_alternatives(run)) {
    table.rows.push_back({{names(*result), names(*reference),
                           speed_up ? fmt::format("{:.2f}×", *speed_up) : "other hardware", describe(agreement)},
                          agreement.differing > 0 ? Tone::warning : Tone::plain});
  }
  return table;
}

void add_failures(Document& document, const Run& run, std::size_t most) {
  const auto groups = group_failures(run);
  std::string cause;
  for (const auto& group : std::span(groups).first(std::min(groups.size(), most))) {
    const auto tone = group.expected ? Tone::quiet : Tone::bad;
    const bool joins = group.cause == cause && std::get<Paragraph>(document.back()).tone == tone;
    if (!joins) document.emplace_back(Paragraph{cause = group.cause, tone});
    std::get<Paragraph>(document.back()).text += fmt::format(
        "\n  {}, {}. {}", group.model.empty() ? "Several models" : group.model, group.pattern, group.advice);
  }
  if (groups.size() > most)
    document.emplace_back(Paragraph{fmt::format("… and {} more, in the reports", groups.size() - most)});
}

}  // namespace

Document unexpected_pass_view(const Run& run) {
  Document document;
  for (const auto* result : unexpected_passes(run)) {
    document.emplace_back(Paragraph{unexpected_pass_text(result->id, *result), Tone::warning});
  }
  return document;
}

Document run_view(const Run& run, std::size_t most_rows) {
  const Names names(run);
  Document document{Heading{headline(run, names)}};
  Table cases{.columns = {{"Medians", Align::left, 70},
                          {"load", Align::right},
                          {"first answer", Align::right},
                          {"sentence", Align::right},
                          {"items/s", Align::right},
                          {"memory", Align::right},
                          {}}};
  Table doubts{.columns = {{"Notes and warnings", Align::left, 40}, {}}};
  std::vector<NamedSummary> with_readings;
  for (const auto& result : run.cases) {
    if (result.failure) {
      cases.rows.push_back({{names(result), "", "", "", "", "", outcome(result)},
                            failed_unexpectedly(result) ? Tone::bad : Tone::quiet});
      continue;
    }
    const auto summary = summarize(result);
    const auto rate = summary.calls->items_per_second;
    cases.rows.push_back(
        {{names(result), shown(summary.load), shown(summary.first_answer), shown(summary.sentence_latency),
          fmt::format("{:.{}f}", rate, rate < 10 ? 2 : 0), shown(summary.peak_rss_bytes, size_unit),
          result.attempts.empty() ? "" : fmt::format("ok at attempt {}", result.attempts.size() + 1)}});
    for (const auto& note : notes(result)) doubts.rows.push_back({{names(result), note}});
    for (const auto& warning : summary.warnings) doubts.rows.push_back({{names(result), warning}, Tone::warning});
    if (!summary.readings.empty()) with_readings.push_back({names(result), summary});
  }
  add(document, std::move(cases), most_rows);
  add(document, reading_table(with_readings), most_rows);
  if (run.cases.size() <= kMostSideBySide && names.one_model()) add(document, stage_table(run, names), most_rows);
  add(document, alternative_table(run, names), most_rows);
  Table sweeps{.columns = {{"Sentence latency", Align::left, 60}, {"by"}, {}}};
  for (const auto& sweep : find_sweeps(run)) sweeps.rows.push_back({{sweep.name, sweep.setting, describe(sweep)}});
  add(document, std::move(sweeps), most_rows);
  add(document, std::move(doubts), most_rows / 4);
  add_failures(document, run, most_rows);
  append(document, unexpected_pass_view(run));
  return document;
}

}  // namespace wisdom::report
