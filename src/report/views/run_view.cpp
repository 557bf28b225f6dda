#include "wisdom/report/views/run_view.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "views/task_tables.hpp"
#include "wisdom/analysis/alternatives.hpp"
#include "wisdom/analysis/failures.hpp"
#include "wisdom/analysis/sweeps.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using record::Case;
using record::Run;

constexpr std::size_t kMostSideBySide = 5;

Cell median_cell(const std::optional<stats::Estimate>& estimate, Unit (*unit_for)(double) = time_unit) {
  return estimate ? estimate_cell(*estimate, unit_for) : gap_cell("not reported", "–");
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

std::string run_headline(const Run& run, const Names& names) {
  std::map<record::Status, std::size_t> counts;
  for (const auto& result : run.cases) ++counts[result.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, spaced(name_of(status))));
  return fmt::format("{}{}: {}", names.one_model() ? model_name(run.cases.front()) + " · " : "",
                     counted(run.cases.size(), "case"), fmt::join(parts, ", "));
}

void add_clipped(Document& document, Table table, std::size_t most_rows) {
  if (table.rows.empty()) return;
  if (table.rows.size() > most_rows)
    table.notes = {fmt::format("… and {} more, in the reports", table.rows.size() - most_rows)};
  table.keep_first(most_rows);
  table.drop_empty_columns();
  document.emplace_back(std::move(table));
}

Table stages_side_by_side(const AnalyzedRun& analyzed, const Names& names) {
  auto ok = entries_of(analyzed);
  std::erase_if(ok, [](const AnalyzedCase* entry) { return entry->result->failure.has_value(); });
  std::set<protocol::Stage> stages;
  for (const auto* entry : ok) {
    for (const auto& [stage, estimate] : entry->summary.stages) stages.insert(stage);
  }
  Table table;
  table.add_column({"Stages; engines draw their lines differently"}, stages, [&](protocol::Stage stage) {
    std::set<std::string> words;
    for (const auto* entry : ok) {
      if (entry->summary.stages.contains(stage)) words.insert(stage_name(stage, *entry->result));
    }
    return Cell{fmt::format("{}", fmt::join(words, ", or "))};
  });
  for (const auto* entry : ok) {
    const auto& own = entry->summary.stages;
    table.add_column({names(*entry->result), Align::right}, stages, [&](protocol::Stage stage) {
      return own.contains(stage) ? estimate_cell(own.at(stage)) : gap_cell("no such stage", "none");
    });
  }
  return table;
}

void add_causes(Document& document, const Run& run, std::size_t most) {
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
  Document document{Heading{run_headline(run, names)}};
  Table cases{.columns = {{"Medians", Align::left, 70},
                          {"load", Align::right},
                          {"first answer", Align::right},
                          {std::string(input_noun(run.cases)), Align::right},
                          {"inputs/s", Align::right},
                          {"memory", Align::right},
                          {}}};
  Table remarks{.columns = {{"Notes and warnings", Align::left, 40}, {}}};
  std::vector<NamedSummary> summaries;
  const auto analyzed = analyze(run, nullptr);
  for (const auto& entry : analyzed.entries) {
    const auto& result = *entry.result;
    if (result.failure) {
      cases.add_row({{names(result)}, {}, {}, {}, {}, {}, {outcome(result)}},
                    failed_unexpectedly(result) ? Tone::bad : Tone::quiet);
      continue;
    }
    const auto& summary = entry.summary;
    const auto rate = summary.of(kThroughput)->median;
    cases.add_row({{names(result)},
                   median_cell(summary.of(kLoad)),
                   median_cell(summary.of(kFirstAnswer)),
                   median_cell(summary.of(kLatency)),
                   number_cell(rate, fmt::format("{:.{}f}", rate, rate < 10 ? 2 : 0)),
                   median_cell(summary.of(kMemory), size_unit),
                   {result.attempts.empty() ? "" : fmt::format("ok at attempt {}", result.attempts.size() + 1)}});
    for (const auto& note : notes(result)) remarks.add_row({{names(result)}, {note}});
    for (const auto& warning : summary.warnings) remarks.add_row({{names(result)}, {warning}}, Tone::warning);
    summaries.push_back({names(result), &summary});
  }
  add_clipped(document, std::move(cases), most_rows);
  add_clipped(document, task_table(summaries, input_noun(run.cases)), most_rows);
  if (run.cases.size() <= kMostSideBySide && names.one_model())
    add_clipped(document, stages_side_by_side(analyzed, names), most_rows);
  add_clipped(document,
              select_columns(alternatives_table(analyzed, find_alternatives(run), names),
                             {{"case", "Answers"}, {"against"}, {"speed-up"}, {"95% interval"}, {"answers", ""}}),
              most_rows);
  add_clipped(document,
              select_columns(sweeps_table(analyzed, find_sweeps(run)),
                             {{"model", input_noun(run.cases) == "sentence" ? "Sentence latency" : "Latency"},
                              {"swept", "by"},
                              {"sentence latency", ""}}),
              most_rows);
  add_clipped(document, std::move(remarks), most_rows / 4);
  add_causes(document, run, most_rows);
  append(document, unexpected_pass_view(run));
  return document;
}

}  // namespace wisdom::report
