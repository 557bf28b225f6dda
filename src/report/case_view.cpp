#include "wisdom/report/case_view.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reading_tables.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

using protocol::Stage;
using record::Case;
using record::Summary;

constexpr double kBarColumns = 30;

std::string headline(const Case& result, const Summary& summary) {
  const auto& settings = result.settings;
  const auto& info = result.model.info;
  std::vector<std::string> parts{model_name(result)};
  if (info.task) parts.push_back(*info.task);
  if (info.parameters) parts.push_back(format_count(static_cast<double>(*info.parameters)) + " parameters");
  const auto worker = result.engine && !result.engine->name.empty() ? "worker " + result.engine->name : "your worker";
  parts.push_back(settings.worker ? worker : settings.backend == "libtorch" ? "native libtorch" : settings.backend);
  if (info.precision) parts.back() += " " + *info.precision;
  if (settings.device != "cpu") parts.push_back(device_name(result));
  if (settings.threads) parts.push_back(counted(static_cast<std::size_t>(*settings.threads), "thread"));
  if (settings.batch > 1) parts.push_back(fmt::format("batch {}", settings.batch));
  if (settings.idle) parts.push_back(fmt::format("after pauses of {}", format_duration(*settings.idle)));
  const bool as_asked = summary.cache == settings.cache;
  if (!result.model.files.empty()) parts.push_back(as_asked ? summary.cache + " cache" : "cache " + summary.cache);
  if (result.failure) parts.push_back(outcome(result));
  return fmt::format("{}", fmt::join(parts, " · "));
}

std::string bar(double share) {
  if (share < 0.01) return "";
  std::string text;
  for (auto left = std::max(std::lround(share * kBarColumns), 1L); left > 0; --left) text += "█";
  return fmt::format("{} {:.0f}%", text, 100 * share);
}

Table load_table(const Case& result, const Summary& summary) {
  Table table{.columns = {{"Load, " + counted(result.processes.size(), "fresh process")},
                          {"median", Align::right},
                          {"95% interval", Align::right},
                          {}}};
  const auto add = [&](std::string name, const stats::Estimate& estimate, Unit (*unit_for)(double), std::string share,
                       Tone tone) {
    const auto unit = unit_for(estimate.median);
    table.rows.push_back(
        {{std::move(name), unit.format(estimate.median), interval_text(estimate, unit), std::move(share)}, tone});
  };
  // Medians don't add up, so shares are of their sum and not of the median total.
  double sum = 0;
  for (const auto& [stage, estimate] : summary.stages) sum += estimate.median;
  for (const auto& [stage, estimate] : summary.stages) {
    if (stage == Stage::first_inference && summary.load) add("load", *summary.load, time_unit, "", Tone::strong);
    add(spaced(name_of(stage)), estimate, time_unit, sum > 0 ? bar(estimate.median / sum) : "", Tone::plain);
    for (const auto& [step, time] : steps_of(summary, stage)) add("  " + step, time, time_unit, "", Tone::quiet);
  }
  if (summary.first_answer) add("time to first answer", *summary.first_answer, time_unit, "", Tone::strong);
  if (summary.peak_rss_bytes) add("peak memory", *summary.peak_rss_bytes, size_unit, "", Tone::plain);
  if (summary.peak_device_bytes) add("peak GPU memory", *summary.peak_device_bytes, size_unit, "", Tone::plain);
  if (result.processes.size() < stats::kFewestForInterval) {
    table.footer = fmt::format("no interval: that takes --processes {} or more", stats::kFewestForInterval);
  }
  table.drop_empty_columns();
  return table;
}

std::string overall(const Summary& summary, std::size_t shown, std::string_view noun) {
  const auto& calls = *summary.calls;
  const auto count = summary.sentences.size();
  auto text = shown < count ? fmt::format("… and {} more\n", count - shown) : "";
  if (const auto& latency = summary.sentence_latency) {
    const auto unit = time_unit(latency->median);
    text += fmt::format("{} latency {} (geometric mean{}{})\n", noun, unit.format(latency->median),
                        latency->interval ? "; 95% interval " : "", interval_text(*latency, unit));
  }
  text += fmt::format("all {}: median {}", counted(calls.count, "sample"), format_ns(calls.median));
  if (calls.p90) text += ", p90 " + format_ns(*calls.p90);
  if (calls.p99) text += ", p99 " + format_ns(*calls.p99);
  return text + fmt::format(", {:.{}f} {}s/s", calls.items_per_second, calls.items_per_second < 10 ? 2 : 0, noun);
}

Table sentence_table(const Case& result, const Summary& summary, std::size_t most) {
  constexpr std::size_t kTextColumns = 36;
  Table table{.columns = {{"Inference, load excluded", Align::left, kTextColumns}, {"tokens", Align::right}}};
  for (const auto part : protocol::kPartNames) table.columns.push_back({std::string(part), Align::right});
  table.columns.push_back({"median", Align::right});
  table.columns.push_back({"tokens out", Align::right});
  table.columns.push_back({"rank", Align::right});
  table.columns.push_back({"answer", Align::left, 36});

  const auto shown = std::min(result.sentences.size(), most);
  for (std::size_t at = 0; at < shown; ++at) {
    const auto& sentence = result.sentences[at];
    const auto& [latency, parts, generation] = summary.sentences[at];
    const auto tokens = sentence.answer.token_ids.size();
    // The table would cut a pair at its end, and lose the second text.
    const auto text = sentence.pair ? input_text(sentence, kTextColumns) : sentence.text;
    auto& cells = table.rows.emplace_back().cells = {text, tokens > 0 ? std::to_string(tokens) : ""};
    for (const auto name : protocol::kPartNames) {
      const auto part = parts.find(std::string(name));
      cells.push_back(part == parts.end() ? "" : format_ns(part->second));
    }
    cells.push_back(latency ? format_ns(latency->median) : "not timed");
    for (const auto& number : {sentence.answer.output_tokens, sentence.answer.reference_rank})
      cells.push_back(number ? std::to_string(*number) : "");
    cells.push_back(answer_text(sentence.answer.output));
  }
  table.drop_empty_columns();
  table.footer = overall(summary, shown, result.model.info.task == protocol::kTensorTask ? "item" : "sentence");
  return table;
}

}  // namespace

Document case_view(const Case& result, std::size_t most_sentences) {
  const auto summary = summarize(result);
  Document document{Heading{headline(result, summary)}};
  if (!summary.stages.empty()) document.emplace_back(load_table(result, summary));
  if (summary.calls) document.emplace_back(sentence_table(result, summary, most_sentences));
  if (auto table = reading_table(summary); !table.rows.empty()) document.emplace_back(std::move(table));
  if (const auto lines = notes(result); !lines.empty()) {
    document.emplace_back(Paragraph{fmt::format("note: {}", fmt::join(lines, "\nnote: "))});
  }
  if (!summary.warnings.empty()) {
    document.emplace_back(
        Paragraph{fmt::format("warning: {}", fmt::join(summary.warnings, "\nwarning: ")), Tone::warning});
  }
  return document;
}

Document python_hint(const Case& result) {
  const auto& settings = result.settings;
  const bool native = !settings.worker && settings.backend == "libtorch";
  const auto architecture = result.model.info.architecture.value_or("");
  if (result.settings.optimize) return {};
  if (!native || result.failure || architecture == "torchscript" || architecture.starts_with("fairseq")) return {};
  return {
      Paragraph{"These are the native engine's times. For your Python's, add --backend transformers.", Tone::quiet}};
}

Document failure_view(const Case& result) {
  if (!result.failure) return {};
  Document document{Paragraph{fmt::format("{}: {}", outcome(result), result.failure->message), Tone::bad}};
  if (result.failure->log)
    document.emplace_back(Paragraph{"The end of the worker's log:\n" + *result.failure->log, Tone::quiet});
  return document;
}

}  // namespace wisdom::report
