#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/capacity.hpp"
#include "views/commands.hpp"
#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "wisdom/backends/backend.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using metrics::CapacitySummary;
using metrics::Finding;
using metrics::TrialSummary;

constexpr Unit kRequestsASecond{"requests/s"};
constexpr std::size_t kMostCharts = 12;

Cell rate_cell(double rate) { return number_cell(rate, metrics::format_rate(rate)); }

Cell missed_cell(double share) {
  return number_cell(share, fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.01 ? 2 : 1));
}

Cell or_gap(std::optional<double> value, Cell (*cell_of)(double), const char* reason) {
  return value ? cell_of(*value) : gap_cell(reason, "–");
}

Column figures_column(std::string name, Unit unit) {
  return {.name = std::move(name), .align = Align::right, .unit = unit};
}

Tone trial_tone(const TrialSummary& trial, const CapacitySummary& summary) {
  if (trial.finding == Finding::held) return trial.rate == summary.held ? Tone::good : Tone::plain;
  return trial.finding == Finding::too_short || trial.finding == Finding::cut_short ? Tone::warning : Tone::bad;
}

Table all_trials(std::span<const AnalyzedCapacityCase> cases) {
  const auto& capacity = cases.front().capacity_case->capacity;
  Table table{"Trials",
              {{"split"},
               {.name = "rate", .align = Align::left, .unit = kRequestsASecond},
               {"objective"},
               {"requests"},
               {"unanswered"}}};
  std::vector<const TrialSummary*> trials;
  for (const auto& one : cases) {
    for (const auto& trial : one.summary.trials) {
      trials.push_back(&trial);
      auto rate = rate_cell(trial.rate);
      const auto tone = rate.tone = trial_tone(trial, one.summary);
      table.add_row({{one.name},
                     std::move(rate),
                     toned_cell({finding_text(trial), tone}),
                     count_cell(trial.requests),
                     count_cell(trial.unanswered)},
                    tone);
    }
  }
  constexpr const char* kTooFew = "too few answers for some figures";
  const auto add = [&](const std::string& name, std::optional<double> TrialSummary::* figure,
                       Unit unit = kInMilliseconds, Cell(*cell_of)(double) = time_cell) {
    if (table.find(name)) return;  // The objective's percentile is there already.
    table.add_column(figures_column(name, unit), trials,
                     [&](const TrialSummary* trial) { return or_gap(trial->*figure, cell_of, kTooFew); });
  };
  add(metrics::percentile_name(capacity.objective), &TrialSummary::at_objective);
  for (std::size_t at = 0; at < capacity.more_objectives.size(); ++at) {
    table.add_column(figures_column(metrics::percentile_name(capacity.more_objectives[at]), kInMilliseconds), trials,
                     [&](const TrialSummary* trial) {
                       return or_gap(at < trial->at_more.size() ? trial->at_more[at] : std::nullopt, time_cell,
                                     kTooFew);
                     });
  }
  add("median", &TrialSummary::median);
  add("p90", &TrialSummary::p90);
  add("p95", &TrialSummary::p95);
  add("p99", &TrialSummary::p99);
  add("queueing", &TrialSummary::queueing);
  add("service", &TrialSummary::service);
  add("late", &TrialSummary::lateness);
  if (!backends::is_served(cases.front().capacity_case->result.settings)) add("round trip", &TrialSummary::round_trip);
  add("mean batch", &TrialSummary::batch, {},
      [](double size) { return number_cell(size, fmt::format("{:.1f}", size)); });
  add("missed", &TrialSummary::missed_share, {"%", 0.01}, missed_cell);
  for (const auto& bound :
       {std::pair{"missed 95% low", &stats::Interval::low}, {"missed 95% high", &stats::Interval::high}}) {
    table.add_column(figures_column(bound.first, kPercentSign), trials, [&](const TrialSummary* trial) {
      return trial->missed_interval ? number_cell(100 * (*trial->missed_interval.*bound.second)) : gap_cell(kTooFew);
    });
  }
  add("good", &TrialSummary::good_rate, kRequestsASecond, rate_cell);
  if (std::ranges::any_of(trials, [](const TrialSummary* trial) { return trial->token_rate.has_value(); })) {
    add("tokens/s", &TrialSummary::token_rate, {},
        [](double rate) { return number_cell(rate, fmt::format("{:.0f}", rate)); });
  }
  table.add_column({"reason"}, trials, [](const TrialSummary*) { return Cell(); });
  return table;
}

Table all_splits(const AnalyzedCapacity& analyzed) {
  Table table{"Capacity",
              {{"split"},
               {"status"},
               {"workers"},
               {"threads"},
               figures_column("held", kRequestsASecond),
               figures_column("did not hold", kRequestsASecond),
               figures_column("at least", kRequestsASecond),
               figures_column("at most", kRequestsASecond),
               figures_column("ceiling", kRequestsASecond),
               figures_column("idle " + metrics::percentile_name(analyzed.objective), kInMilliseconds),
               figures_column("ready", kInMilliseconds),
               figures_column("memory", kInMegabytes),
               figures_column("per added worker", kInMegabytes),
               {"workers lost"},
               {"reason"}}};
  for (const auto& [capacity_case, name, summary] : analyzed.cases) {
    const auto& result = capacity_case->result;
    const auto tone = result.failure ? Tone::bad : Tone::plain;
    const auto final_rate = [&](std::optional<double> rate, const char* reason) {
      return result.failure ? gap_cell("it didn't run to its end", "unknown") : or_gap(rate, rate_cell, reason);
    };
    table.add_row({toned_cell({name, tone}),
                   toned_cell({outcome(result), tone}),
                   count_cell(capacity_case->capacity.replicas.size()),
                   number_cell(result.settings.threads.value_or(1)),
                   final_rate(summary.held, "no rate held"),
                   or_gap(summary.not_held, rate_cell, "no rate failed"),
                   final_rate(summary.at_least, "no rate held beyond chance"),
                   final_rate(summary.at_most, ""),
                   or_gap(summary.ceiling, rate_cell, ""),
                   or_gap(summary.idle_latency, time_cell, ""),
                   or_gap(summary.ready, time_cell, ""),
                   or_gap(summary.pss_bytes, size_cell, "memory was not measured"),
                   or_gap(summary.added_worker_bytes, size_cell, "an added worker's memory takes two to measure"),
                   count_cell(summary.lost_workers),
                   {}},
                  tone);
  }
  return table;
}

}  // namespace

Table brief_trials(const AnalyzedCapacityCase& one) {
  const auto& [result, capacity] = *one.capacity_case;
  std::vector<Selected> wanted{{"rate"}, {"requests"}, {"median"}};
  for (const auto& objective : capacity.objectives()) wanted.push_back({metrics::percentile_name(objective)});
  wanted.push_back({"missed"});
  if (backends::is_served(result.settings) || !capacity.more_objectives.empty()) wanted.push_back({"good"});
  wanted.push_back({"tokens/s"});
  // A server's queue is its own, and out of our sight.
  if (!backends::is_served(result.settings)) wanted.insert(wanted.end(), {{"queueing"}, {"service"}});
  wanted.insert(wanted.end(), {{"late", "sent late by"}, {"round trip"}});
  if (result.settings.batch > 1) wanted.push_back({"mean batch", "batch"});
  wanted.push_back({"objective"});
  auto table = select_columns(all_trials({&one, 1}), wanted);
  for (auto& column : table.columns) column.spare = column.name == "sent late by" || column.name == "round trip";
  for (std::size_t at = 0; const auto& trial : one.summary.trials) {
    auto& finding = table.columns.back().cells[at++];
    if (trial.unanswered > 0) finding.text += fmt::format(", {} unanswered", trial.unanswered);
  }
  return table;
}

Table brief_splits(const AnalyzedCapacity& analyzed) {
  if (const auto& settings = analyzed.run->cases.front().result.settings; backends::is_served(settings)) {
    std::vector<Selected> wanted{{"split", ""},
                                 {"held", "highest held"},
                                 {"did not hold", "lowest missed"},
                                 {"ceiling"},
                                 {"idle " + metrics::percentile_name(analyzed.objective)}};
    if (!is_attached(settings)) wanted.insert(wanted.end(), {{"ready", "start-up"}, {"memory"}});
    return select_columns(all_splits(analyzed), wanted);
  }
  auto splits = all_splits(analyzed);
  splits.columns[*splits.find("idle " + metrics::percentile_name(analyzed.objective))].spare = true;
  splits.columns[*splits.find("workers lost")].spare = true;
  return select_columns(std::move(splits), {{"split", "Split"},
                                            {"held", "highest held"},
                                            {"did not hold", "lowest missed"},
                                            {"ceiling"},
                                            {"idle " + metrics::percentile_name(analyzed.objective)},
                                            {"ready", "start-up"},
                                            {"memory"},
                                            {"per added worker"},
                                            {"workers lost"}});
}

Table trials_table(const AnalyzedCapacity& analyzed) {
  auto table = all_trials(analyzed.cases);
  table.explain_gaps();
  if (table.rows.empty()) table.notes.emplace_back("No rate was tried.");
  return table;
}

Workbook workbook_of(const AnalyzedCapacity& analyzed) {
  auto cases = all_splits(analyzed);
  cases.explain_gaps();
  cases.caption = fmt::format("{}", fmt::join(headline_parts(analyzed), " · "));
  for (auto& line : conclusions(analyzed)) cases.notes.push_back(std::move(line.text));
  if (!analyzed.run->origin.command.empty()) cases.notes.push_back(run_command_line(analyzed.run->origin));
  Workbook book{.sheets = {std::move(cases), trials_table(analyzed),
                           terms_table(capacity_terms(analyzed.run->cases.front().result))}};
  for (std::size_t row = 0; const auto& one : analyzed.cases) {
    if (book.charts.size() == kMostCharts) break;
    book.charts.push_back({ChartKind::scatter,
                           "Latency against rate, " + one.name,
                           "Trials",
                           "rate",
                           {metrics::percentile_name(analyzed.objective), "median"},
                           "latency (ms)",
                           row,
                           one.summary.trials.size()});
    row += one.summary.trials.size();
  }
  return book;
}

}  // namespace wisdom::report
