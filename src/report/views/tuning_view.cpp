#include "wisdom/report/views/tuning_view.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/commands.hpp"
#include "views/tuning.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::report {
namespace {

using record::Fate;

std::optional<double> floor_ns(const record::Tuning& tuning, const Ranked& one) {
  double bytes = 0;
  for (const auto& file : one.result != nullptr ? one.result->model.files : std::vector<record::ModelFile>())
    bytes += file.role == "weights" ? static_cast<double>(file.bytes) : 0;
  return bytes > 0 && tuning.read_rate > 0 ? std::optional(1e9 * bytes / *tuning.read_rate) : std::nullopt;
}

Cell tuned_cell(const metrics::Metric& metric, std::optional<double> value) {
  return value ? number_cell(*value, metric.text(*value)) : gap_cell("");
}

std::vector<const metrics::Metric*> ranked_metrics() {
  return {&metrics::kFirstAnswer, &metrics::kLatency, metrics::find_metric("p95"), &metrics::kMemory};
}

/// The search's leader, whether or not it was confirmed.
const record::Contender* leader_of(const record::Tuning& tuning) {
  const auto* winner = tuning.first_with(Fate::winner);
  return winner != nullptr ? winner : tuning.first_with(Fate::unconfirmed);
}

void add_check(Document& document, const record::Tuning& tuning) {
  if (tuning.check.empty()) return;
  document.emplace_back(Heading{"To check it again"});
  document.emplace_back(Paragraph{run_command_line({.command = tuning.check})});
}

}  // namespace

std::optional<double> Ranked::figure(const metrics::Metric& metric) const {
  const auto estimate = result != nullptr ? metric.estimate(*result) : std::nullopt;
  return estimate ? std::optional(estimate->median) : std::nullopt;
}

const metrics::Metric& goal_of(const record::Tuning& tuning) {
  const auto* goal = metrics::find_metric(tuning.goal);
  return goal != nullptr ? *goal : metrics::kLatency;
}

std::vector<Ranked> ranked_of(const record::Run& run) {
  std::vector<Ranked> ranked;
  for (const auto& contender : run.origin.tuning->ranking) {
    const auto found = std::ranges::find(run.cases, contender.name, &record::Case::id);
    ranked.push_back({&contender, found == run.cases.end() || found->failure ? nullptr : &*found});
  }
  return ranked;
}

Tone tone_of(Fate fate) {
  if (fate == Fate::winner) return Tone::good;
  if (fate == Fate::other_answers || fate == Fate::over_budget) return Tone::warning;
  return fate == Fate::baseline ? Tone::strong : fate == Fate::reference ? Tone::quiet : Tone::plain;
}

Table gains_table(const record::Run& run) {
  const auto& tuning = *run.origin.tuning;
  const auto* leader = leader_of(tuning);
  Table table{.columns = {{""},
                          {"yours"},
                          {tuning.first_with(Fate::winner) != nullptr ? "winner" : "leader"},
                          {"gain"},
                          {"95% interval"}}};
  for (const auto& gain : tuning.gains) {
    const auto* metric = metrics::find_metric(gain.figure);
    if (metric == nullptr) continue;
    table.add_row({{metric == &metrics::kLatency ? "median" : std::string(metric->brief())},
                   tuned_cell(*metric, gain.before),
                   tuned_cell(*metric, gain.after),
                   number_cell(gain.speedup, fmt::format("{:.2f}×", gain.speedup)),
                   {fmt::format("{:.2f} – {:.2f}", gain.low, gain.high)}});
    if (metric != &metrics::kLoad) continue;
    std::vector<Cell> floors{{"reading weights alone"}, gap_cell(""), gap_cell(""), {}, {}};
    for (const auto& one : ranked_of(run)) {
      if (one.contender->fate == Fate::baseline) floors[1] = tuned_cell(*metric, floor_ns(tuning, one));
      if (one.contender == leader) floors[2] = tuned_cell(*metric, floor_ns(tuning, one));
    }
    if (tuning.read_rate) table.add_row(std::move(floors), Tone::quiet);
  }
  table.notes.emplace_back("Each gain is the typical one within a pair, not that between the medians.");
  return table;
}

Table ranking_table(const record::Run& run) {
  const auto& tuning = *run.origin.tuning;
  auto ranked = ranked_of(run);
  std::erase_if(ranked, [](const Ranked& one) { return one.result == nullptr; });
  Table table;
  table.add_column({"contender"}, ranked, [](const Ranked& one) {
    return Cell{.text = one.contender->name, .tone = tone_of(one.contender->fate)};
  });
  auto shown = ranked_metrics();
  std::ranges::copy(metrics::shown_in({metrics::Group::score}), std::back_inserter(shown));
  for (const auto* metric : shown) {
    table.add_column({metric == &metrics::kLatency ? "median" : std::string(metric->brief())}, ranked,
                     [&](const Ranked& one) { return tuned_cell(*metric, one.figure(*metric)); });
    if (metric != &metrics::kMemory) continue;
    table.add_column({"on disk"}, ranked, [](const Ranked& one) {
      return one.contender->disk_bytes ? size_cell(static_cast<double>(*one.contender->disk_bytes)) : gap_cell("");
    });
    table.add_column({"agreement"}, ranked, [](const Ranked& one) {
      const auto& agreement = one.contender->agreement;
      return agreement ? number_cell(*agreement, agreement_text(*agreement)) : gap_cell("");
    });
  }
  for (std::size_t row = 0; row < ranked.size(); ++row) table.rows[row].tone = tone_of(ranked[row].contender->fate);
  table.drop_empty_columns();
  table.notes.push_back(fmt::format("These figures, from a few processes on {}, only rank the contenders.",
                                    counted(run.cases.front().sentences.size(), "input")));
  if (tuning.measure) {
    table.notes.push_back(fmt::format("Agreement is the {} over {}; it must reach {}.", *tuning.measure,
                                      counted(tuning.inputs, "input"), tuning.min_agreement));
  }
  for (const auto& one : ranked) {
    const auto floor = one.contender->fate == Fate::baseline ? floor_ns(tuning, one) : std::nullopt;
    if (!floor || !one.figure(metrics::kLoad)) continue;
    table.notes.push_back(fmt::format("The floor of your load is {}: its weights at the {}/s that the {} gave.",
                                      format_ns(*floor), format_bytes(static_cast<std::uint64_t>(*tuning.read_rate)),
                                      starts_cold(one.result->settings) ? "disk" : "page cache"));
  }
  return table;
}

Document winner_view(const record::Run& run) {
  Document document;
  for (auto& line : tuning_points(run)) document.emplace_back(std::move(line));
  document.emplace_back(gains_table(run));
  const auto& tuning = *run.origin.tuning;
  if (std::ranges::find(run.cases, tuning.first_with(Fate::winner)->name, &record::Case::id)->settings.script)
    document.emplace_back(Paragraph{"To use model.py, run pip install -r requirements.txt, and call its infer()."});
  add_check(document, tuning);
  document.emplace_back(Paragraph{"The paths in that command start where tune ran."});
  return document;
}

Document tuning_view(const record::Run& run) {
  constexpr double kBarColumns = 10;
  const auto& tuning = *run.origin.tuning;
  const auto& goal = goal_of(tuning);
  Document document;
  for (auto& line : tuning_points(run)) document.emplace_back(std::move(line));
  if (!tuning.gains.empty()) {
    document.emplace_back(Heading{fmt::format("Measured again, in {}", counted(tuning.pairs, "fresh pair"))});
    document.emplace_back(gains_table(run));
  }
  auto ranked = ranked_of(run);
  std::erase_if(ranked, [](const Ranked& one) { return one.result == nullptr; });
  double most = 1;
  for (const auto& one : ranked) most = std::max(most, one.figure(goal).value_or(0));
  auto table = ranking_table(run);
  table.add_column({}, ranked, [&](const Ranked& one) {
    Cell bar;
    const auto length = static_cast<int>(std::ceil(kBarColumns * one.figure(goal).value_or(0) / most));
    for (int left = length; left > 0; --left) bar.text += "█";
    return bar;
  });
  document.emplace_back(Heading{fmt::format("The search, by {}", goal.name)});
  document.emplace_back(std::move(table));
  std::vector<std::string> lines;
  for (const auto& [name, reason] : tuning_reasons(tuning)) lines.push_back(fmt::format("{}: {}", name, reason));
  if (!lines.empty()) {
    document.emplace_back(Heading{"Why each lost"});
    document.emplace_back(Paragraph{fmt::format("{}", fmt::join(lines, "\n"))});
  }
  if (!tuning.notes.empty()) document.emplace_back(aside(fmt::format("note: {}", fmt::join(tuning.notes, "\nnote: "))));
  add_check(document, tuning);
  return document;
}

std::string tuning_json(const record::Run& run) {
  const auto& tuning = *run.origin.tuning;
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  Json json{{"best", nullptr},
            {"goal", tuning.goal},
            {"interrupted", tuning.interrupted},
            {"warnings", run.origin.warnings},
            {"notes", tuning.notes},
            {"ranking", Json::array()}};
  for (const auto& one : ranked_of(run)) {
    const auto& contender = *one.contender;
    Json row{{"name", contender.name},
             {"fate", name_of(contender.fate)},
             {"reason", or_null(contender.reason)},
             {"agreement", or_null(contender.agreement)},
             {"disk_bytes", or_null(contender.disk_bytes)},
             {"scores", one.result != nullptr ? Json(one.result->scores) : Json::object()}};
    for (const auto* metric : ranked_metrics())
      row[fmt::format("{}_{}", metric->key, metric->is_time() ? "ns" : "bytes")] = or_null(one.figure(*metric));
    json["ranking"].push_back(std::move(row));
    if (contender.fate != Fate::winner) continue;
    const auto& gain = tuning.gains.at(0);
    auto& best = json["best"] = {{"name", contender.name},
                                 {"speedup", gain.speedup},
                                 {"interval", {gain.low, gain.high}},
                                 {"agreement", or_null(contender.agreement)},
                                 {"to_deploy", or_null(tuning.to_deploy)},
                                 {"check", tuning.check}};
    for (const auto& each : tuning.gains) best["speedups"][each.figure] = each.speedup;
  }
  return dump_json(json, 2) + '\n';
}

}  // namespace wisdom::report
