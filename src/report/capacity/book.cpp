#include <fmt/format.h>
#include <fmt/ranges.h>

#include "capacity/sizing.hpp"
#include "commands.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

using record::Finding;

constexpr double kMillion = 1e6;  // Of nanoseconds in a millisecond, and of bytes in a megabyte.
constexpr std::size_t kMostCharts = 12;

Value figure(std::optional<double> value, double unit, std::string_view lack) {
  return value ? number(*value / unit) : gap(lack);
}

std::string objective_header(const Sizing& sizing) { return percentile_name(sizing.objective) + " (ms)"; }

Sheet capacity_sheet(const Sizing& sizing) {
  Sheet sheet{
      "Capacity",
      {"split", "status", "workers", "threads", "held (requests/s)", "did not hold (requests/s)",
       "at least (requests/s)", "at most (requests/s)", "ceiling (requests/s)", "idle " + objective_header(sizing),
       "ready (ms)", "memory (MB)", "per added worker (MB)", "workers lost", "reason"}};
  sheet.legend = fmt::format("{}", fmt::join(headline_parts(sizing), " · "));
  for (const auto& [split, name, summary] : sizing.splits) {
    const auto& result = split->result;
    const auto rate = [&](std::optional<double> value, std::string_view lack) {
      return result.failure ? gap("it didn't run to its end") : figure(value, 1, lack);
    };
    sheet.rows.push_back({{name},
                          {.text = outcome(result), .mark = result.failure ? Mark::failed : Mark::none},
                          count(split->capacity.replicas.size()),
                          number(result.settings.threads.value_or(1)),
                          rate(summary.held, "no rate held"),
                          figure(summary.not_held, 1, "no rate failed"),
                          rate(summary.at_least, "no rate held beyond chance"),
                          rate(summary.at_most, ""),
                          figure(summary.ceiling, 1, ""),
                          figure(summary.idle_latency, kMillion, ""),
                          figure(summary.ready, kMillion, ""),
                          figure(summary.pss_bytes, kMillion, "memory was not measured"),
                          figure(summary.added_worker_bytes, kMillion, "an added worker's memory takes two to measure"),
                          count(summary.lost_workers),
                          {}});
  }
  sheet.explain_gaps();
  for (auto& line : conclusions(sizing)) sheet.notes.push_back(std::move(line.text));
  if (!sizing.run->origin.command.empty()) sheet.notes.push_back(run_command_line(sizing.run->origin));
  return sheet;
}

}  // namespace

Sheet trials_sheet(const Sizing& sizing) {
  using record::TrialSummary;
  std::vector<std::pair<std::string, std::optional<double> TrialSummary::*>> times{
      {"median (ms)", &TrialSummary::median},     {"p90 (ms)", &TrialSummary::p90},
      {"p95 (ms)", &TrialSummary::p95},           {"p99 (ms)", &TrialSummary::p99},
      {"queueing (ms)", &TrialSummary::queueing}, {"service (ms)", &TrialSummary::service},
      {"late (ms)", &TrialSummary::lateness},     {"round trip (ms)", &TrialSummary::round_trip}};
  std::erase_if(times, [&](const auto& time) { return time.first == objective_header(sizing); });
  times.emplace(times.begin(), objective_header(sizing), &TrialSummary::at_objective);

  Sheet sheet{"Trials", {"split", "rate (requests/s)", "objective", "requests", "unanswered"}};
  for (const auto& time : times) sheet.headers.push_back(time.first);
  sheet.headers.insert(sheet.headers.end(),
                       {"mean batch", "missed (%)", "missed 95% low (%)", "missed 95% high (%)", "reason"});
  for (const auto& sized : sizing.splits) {
    for (const auto& trial : sized.summary.trials) {
      constexpr std::string_view kTooFew = "too few answers for some figures";
      auto& row = sheet.rows.emplace_back();
      row = {{sized.name},
             number(trial.rate),
             {.text = finding_text(trial), .mark = trial.finding == Finding::held ? Mark::none : Mark::failed},
             count(trial.requests),
             count(trial.unanswered)};
      for (const auto& time : times) row.push_back(figure(trial.*time.second, kMillion, kTooFew));
      const auto& interval = trial.missed_interval;
      row.insert(row.end(), {figure(trial.batch, 1, kTooFew), figure(trial.missed_share, 0.01, kTooFew),
                             interval ? number(100 * interval->low) : gap(kTooFew),
                             interval ? number(100 * interval->high) : gap(kTooFew), Value()});
    }
  }
  sheet.explain_gaps();
  if (sheet.rows.empty()) sheet.notes.emplace_back("No rate was tried.");
  return sheet;
}

Book book_of(const Sizing& sizing) {
  Sheet terms{"Terms", {"term", "meaning"}};
  for (const auto& [term, meaning] : capacity_terms()) terms.rows.push_back({{term}, {meaning}});
  Book book{.sheets = {capacity_sheet(sizing), trials_sheet(sizing), std::move(terms)}};
  for (std::size_t row = 0; const auto& sized : sizing.splits) {
    if (book.charts.size() == kMostCharts) break;
    book.charts.push_back({ChartKind::scatter,
                           "Latency against rate, " + sized.name,
                           "Trials",
                           "rate (requests/s)",
                           {objective_header(sizing), "median (ms)"},
                           "latency (ms)",
                           row,
                           sized.summary.trials.size()});
    row += sized.summary.trials.size();
  }
  return book;
}

}  // namespace wisdom::report
