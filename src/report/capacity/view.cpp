#include <fmt/format.h>
#include <fmt/ranges.h>

#include "capacity/sizing.hpp"
#include "wisdom/report/capacity.hpp"

namespace wisdom::report {
namespace {

using record::Finding;

Cell figure_cell(std::optional<double> value, std::string (*format)(double)) {
  return value ? number_cell(format(*value), *value) : Cell{.text = "–", .align = Align::right};
}

Cell time_cell(std::optional<double> ns) { return figure_cell(ns, format_ns); }
Cell rate_cell(std::optional<double> rate) { return figure_cell(rate, record::format_rate); }
Cell size_cell(std::optional<double> bytes) {
  return figure_cell(bytes, [](double value) { return size_unit(value).format(value); });
}

Cell share_cell(std::optional<double> share) {
  return figure_cell(
      share, [](double value) { return fmt::format("{:.{}f}%", 100 * value, value > 0 && value < 0.01 ? 2 : 1); });
}

Grid grid_with(const std::string& first, const std::vector<std::string>& figures) {
  Grid grid{.head = {{Cell{first}}}};
  for (const auto& title : figures) grid.head.front().push_back(number_head(title));
  return grid;
}

Tone tone_of(const record::TrialSummary& trial, const record::SplitSummary& summary) {
  if (trial.finding == Finding::held) return trial.rate == summary.held ? Tone::good : Tone::plain;
  return trial.finding == Finding::too_short || trial.finding == Finding::cut_short ? Tone::warning : Tone::bad;
}

Document document_of(const Sizing& sizing) {
  Document document{Heading{fmt::format("{}", fmt::join(headline_parts(sizing), " · "))}};
  for (const auto& sized : sizing.splits) {
    if (sized.summary.trials.empty()) continue;
    auto table = to_table(trial_grid(sized));
    table.columns.front().title = sized.name;
    document.emplace_back(std::move(table));
  }
  document.emplace_back(to_table(split_grid(sizing)));
  for (const auto& line : conclusions(sizing)) {
    auto* before = std::get_if<Paragraph>(&document.back());
    if (before != nullptr && before->tone == line.tone) {
      before->text.append("\n").append(line.text);
    } else {
      document.emplace_back(line);
    }
  }
  return document;
}

}  // namespace

std::string split_name(std::size_t replicas, int threads) {
  return fmt::format("{} × {}", counted(replicas, "worker"), counted(static_cast<std::size_t>(threads), "thread"));
}

Sizing size_up(const record::CapacityRun& run) {
  Sizing sizing{&run, run.splits.front().capacity.objective};
  sizing.splits.reserve(run.splits.size());
  for (const auto& split : run.splits) {
    sizing.splits.push_back({&split,
                             split_name(split.capacity.replicas.size(), split.result.settings.threads.value_or(1)),
                             summarize(split)});
  }
  return sizing;
}

Grid trial_grid(const SizedSplit& sized) {
  const bool batches = sized.split->result.settings.batch > 1;
  auto grid = grid_with("rate", {"requests", "median", percentile_name(sized.split->capacity.objective), "missed",
                                 "queueing", "service", "late", "round trip"});
  if (batches) grid.head.front().push_back(number_head("batch"));
  grid.head.front().push_back({"objective"});
  for (const auto& trial : sized.summary.trials) {
    const auto tone = tone_of(trial, sized.summary);
    Cells cells{{.text = record::format_rate(trial.rate), .tone = tone, .key = trial.rate},
                count_cell(trial.requests),
                time_cell(trial.median),
                time_cell(trial.at_objective),
                share_cell(trial.missed_share),
                time_cell(trial.queueing),
                time_cell(trial.service),
                time_cell(trial.lateness),
                time_cell(trial.round_trip)};
    if (batches) cells.push_back(figure_cell(trial.batch, [](double size) { return fmt::format("{:.1f}", size); }));
    cells.push_back({.text = finding_text(trial), .tone = tone});
    if (trial.unanswered > 0) cells.back().text += fmt::format(", {} unanswered", trial.unanswered);
    grid.add(std::move(cells));
  }
  return grid;
}

Grid split_grid(const Sizing& sizing) {
  auto grid = grid_with("Splits", {"held", "did not", "ceiling", "idle " + percentile_name(sizing.objective), "ready",
                                   "memory", "per added worker", "workers lost"});
  for (const auto& [split, name, summary] : sizing.splits) {
    const bool ok = !split->result.failure;
    grid.add({{.text = name, .tone = ok ? Tone::plain : Tone::bad},
              ok ? rate_cell(summary.held) : number_head("unknown"),
              rate_cell(summary.not_held),
              rate_cell(summary.ceiling),
              time_cell(summary.idle_latency),
              time_cell(summary.ready),
              size_cell(summary.pss_bytes),
              size_cell(summary.added_worker_bytes),
              count_cell(summary.lost_workers)});
  }
  return grid;
}

Document capacity_view(const record::CapacityRun& run) { return document_of(size_up(run)); }

std::string markdown_of(const Sizing& sizing) { return to_markdown(document_of(sizing)); }

}  // namespace wisdom::report
