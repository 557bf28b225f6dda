#include "wisdom/report/views/case_view.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/key_points.hpp"
#include "views/phrases.hpp"
#include "views/tables.hpp"
#include "views/task_tables.hpp"
#include "wisdom/analysis/findings.hpp"
#include "wisdom/backends/backend.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using metrics::Summary;
using protocol::Stage;
using record::Case;

constexpr double kBarColumns = 24;

std::string headline(const Case& result, const Summary& summary) {
  const auto& settings = result.settings;
  const auto& info = result.model.info;
  std::vector<std::string> parts{model_name(result)};
  if (info.task) parts.push_back(*info.task);
  if (info.parameters) parts.push_back(format_count(static_cast<double>(*info.parameters)) + " parameters");
  parts.push_back(engine_name(result));
  if (settings.device != "cpu") parts.push_back(device_name(result));
  if (settings.threads) parts.push_back(counted(static_cast<std::size_t>(*settings.threads), "thread"));
  if (settings.batch > 1) parts.push_back(fmt::format("batch {}", settings.batch));
  if (settings.idle) parts.push_back(fmt::format("after pauses of {}", format_duration(*settings.idle)));
  const bool as_asked = summary.cache == settings.cache;
  if (!result.model.files.empty()) parts.push_back(as_asked ? summary.cache + " cache" : "cache " + summary.cache);
  if (settings.prompt_cache) parts.emplace_back("prompt cache on");
  if (result.failure) parts.push_back(outcome(result));
  return fmt::format("{}", fmt::join(parts, " · "));
}

std::string bar(double share) {
  if (share < 0.01) return "";
  std::string text;
  for (auto left = std::max(std::lround(share * kBarColumns), 1L); left > 0; --left) text += "█";
  return fmt::format("{} {:.0f}%", text, 100 * share);
}

Table stages_table(const Case& result, const Summary& summary) {
  Table table{.columns = {{"Load, " + counted(result.processes.size(), sample_noun(result))},
                          {"median", Align::right},
                          {"95% interval", Align::right},
                          {}}};
  const auto add = [&](std::string name, const stats::Estimate& estimate, Unit (*unit_for)(double), std::string share,
                       Tone tone) {
    const auto median = estimate_cell(estimate, unit_for);
    table.add_row({{std::move(name)}, median, {median.number()->interval_text()}, {std::move(share)}}, tone);
  };
  const auto add_total = [&](const Metric& metric, Tone tone) {
    if (const auto total = summary.of(metric)) add(std::string(metric.name), *total, metric.units().suiting, "", tone);
  };
  // Medians don't add up, so shares are of their sum and not of the median total.
  double sum = 0;
  for (const auto& [stage, estimate] : summary.stages) sum += estimate.median;
  for (const auto& [stage, estimate] : summary.stages) {
    if (stage == Stage::first_inference) add_total(kLoad, Tone::strong);
    add(stage_name(stage, result), estimate, time_unit, sum > 0 ? bar(estimate.median / sum) : "", Tone::plain);
    for (const auto& [step, time] : steps_of(summary, stage)) add("  " + step, time, time_unit, "", Tone::quiet);
  }
  add_total(kFirstAnswer, Tone::strong);
  for (const auto* metric : metrics::shown_in({Group::memory})) add_total(*metric, Tone::plain);
  if (result.processes.size() < stats::kFewestForInterval) {
    table.notes = {fmt::format("no interval: that takes --processes {} or more", stats::kFewestForInterval)};
  }
  table.drop_empty_columns();
  return table;
}

std::string overall(const Summary& summary, std::size_t shown, std::string_view noun) {
  const auto& calls = *summary.calls;
  const auto count = summary.sentences.size();
  auto text = shown < count ? fmt::format("… and {} more\n", count - shown) : "";
  if (const auto latency = summary.of(kLatency)) {
    text += fmt::format("{} latency {} (geometric mean{}{})\n", noun, format_ns(latency->median),
                        latency->interval ? "; 95% interval " : "",
                        Number{latency->median, time_unit, latency->interval}.interval_text());
  }
  const double rate = summary.of(kThroughput)->median;
  text += fmt::format("all {}: median {}, {:.{}f} {}s/s", counted(calls.count, "sample"), format_ns(calls.median), rate,
                      rate < 10 ? 2 : 0, noun);
  for (std::string_view separator = "\n  "; const auto* metric : metrics::shown_in({Group::calls})) {
    if (const auto figure = summary.of(*metric); figure && metric != &metrics::kP50)
      text += fmt::format("{}{} {}", std::exchange(separator, ", "), metric->brief(), metric->text(figure->median));
  }
  return text;
}

Table inference_table(const AnalyzedCase& entry, std::size_t most) {
  constexpr std::size_t kTextColumns = 36;
  std::vector<Selected> wanted{{"sentence", "Inference, load excluded"}, {"tokens"}, {"audio"}};
  for (const auto part : protocol::kPartNames) wanted.push_back({std::string(part), part_name(part, *entry.result)});
  wanted.insert(wanted.end(), {{"latency", "median"},
                               {"first token"},
                               {"output tokens", "tokens out"},
                               {"reference's rank", "rank"},
                               {"answer"}});
  auto table = select_columns(inputs_table(entry, most, kTextColumns), wanted);
  // Control characters grow when they are spelt out.
  for (auto& column : table.columns) {
    column.most_columns = kTextColumns;
    column.spare = column.has_number() && column.name != "tokens" && column.name != "median" &&
                   column.name != "first token" && column.name != "rank" &&
                   column.name != part_name("forward", *entry.result);
  }
  table.notes = {overall(entry.summary, table.rows.size(), input_noun(*entry.result))};
  return table;
}

}  // namespace

Document case_view(const Case& result, std::size_t most_inputs) {
  const AnalyzedCase entry{&result, metrics::summarize(result)};
  const auto& summary = entry.summary;
  Document document{Heading{headline(result, summary)}};
  if (!summary.stages.empty()) document.emplace_back(stages_table(result, summary));
  if (summary.calls) document.emplace_back(inference_table(entry, most_inputs));
  if (auto table = task_table(entry); !table.rows.empty()) document.emplace_back(std::move(table));
  if (auto text = tokens_sentence(entry); !text.empty())
    document.insert(document.begin() + 1, Paragraph{std::move(text)});
  if (const auto lines = notes(result); !lines.empty()) {
    document.emplace_back(Paragraph{fmt::format("note: {}", fmt::join(lines, "\nnote: "))});
  }
  if (!summary.warnings.empty()) {
    document.emplace_back(
        Paragraph{fmt::format("warning: {}", fmt::join(summary.warnings, "\nwarning: ")), Tone::warning});
  }
  return document;
}

Document findings_view(const Case& result) {
  const auto found = findings(result, metrics::summarize(result), LargestStage::unnamed);
  if (found.empty()) return {};
  return {Paragraph{fmt::format("finding: {}", fmt::join(found, "\nfinding: "))}};
}

Document python_hint(const Case& result) {
  const auto& settings = result.settings;
  const bool native = !settings.worker && backends::named(settings.backend).is_native();
  const auto architecture = result.model.info.architecture.value_or("");
  if (result.settings.optimize) return {};
  if (!native || result.failure || architecture == "torchscript" || architecture.starts_with("fairseq")) return {};
  const auto is_listing = [](const record::ModelFile& file) { return file.name == "modules.json"; };
  return {Paragraph{
      fmt::format("These are the native engine's times. For your Python's, add --backend {}.",
                  std::ranges::any_of(result.model.files, is_listing) ? "sentence-transformers" : "transformers"),
      Tone::quiet}};
}

Document failure_view(const Case& result) {
  if (!result.failure) return {};
  Document document{Paragraph{fmt::format("{}: {}", outcome(result), result.failure->message), Tone::bad}};
  if (result.failure->log)
    document.emplace_back(Paragraph{log_heading(result) + '\n' + *result.failure->log, Tone::quiet});
  return document;
}

}  // namespace wisdom::report
