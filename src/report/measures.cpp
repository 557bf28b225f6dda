#include "measures.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wisdom::report {
namespace {

using record::Summary;

constexpr Unit kMilliseconds{"ms", 1e6};

}  // namespace

const Measure kLatency{"sentence latency",
                       "latency",
                       "The time for one input once the model is loaded, or for a whole batch: the geometric mean of "
                       "the inputs' medians, so that short ones weigh as much as long ones.",
                       kMilliseconds,
                       time_unit,
                       [](const Summary& summary) { return summary.sentence_latency; }};

const Measure kRate{"items per second",
                    "",
                    "How many inputs it gets through in a second, over all timed calls. Use it to compare batch sizes.",
                    {},
                    [](double) { return Unit(); },
                    [](const Summary& summary) -> std::optional<stats::Estimate> {
                      if (!summary.calls) return std::nullopt;
                      return stats::Estimate{.median = summary.calls->items_per_second};
                    },
                    true};

const Measure kLoad{"load",        "load",    "From a new process to a model that is ready for its first input.",
                    kMilliseconds, time_unit, [](const Summary& summary) { return summary.load; }};

const Measure kFirstAnswer{"time to first answer",
                           "first_answer",
                           "Load and the first inference. Use it to compare back ends, since some put off part of "
                           "their loading until then.",
                           kMilliseconds,
                           time_unit,
                           [](const Summary& summary) { return summary.first_answer; }};

const Measure kMemory{
    "peak memory", "memory",  "The most main memory that the process held, with its weights and libraries.",
    {"MB", 1e6},   size_unit, [](const Summary& summary) { return summary.peak_rss_bytes; }};

const Measure kDeviceMemory{
    "peak GPU memory", "",        "The most that the model's tensors held on the GPU, without the driver's context.",
    {"MB", 1e6},       size_unit, [](const Summary& summary) { return summary.peak_device_bytes; }};

std::optional<stats::Estimate> Measure::value(const Entry& entry) const {
  return entry.result->failure ? std::nullopt : of(entry.summary);
}

std::string Measure::text(double value) const {
  if (!sheet_unit.name.empty()) return unit_for(value).format(value);
  return value < 0.1 ? fmt::format("{:.2g}/s", value) : fmt::format("{:.{}f}/s", value, value < 10 ? 2 : 0);
}

std::string Measure::header() const {
  return sheet_unit.name.empty() ? std::string(name) : fmt::format("{} ({})", name, sheet_unit.name);
}

Paragraph Movement::line() const {
  return share ? Paragraph{fmt::format("{} {}", compare::format_change(*share), verdict.text), verdict.tone} : verdict;
}

Movement movement(const Entry& entry, const Measure& measure) {
  const auto& comparison = *entry.comparison;
  const auto before = entry.before ? measure.of(*entry.before) : std::nullopt;
  if (!before || before->median <= 0) return {.verdict = {"no baseline figure", Tone::quiet}};
  if (comparison.changes.empty()) return {.verdict = marked_verdict(compare::Verdict::not_comparable)};
  for (const auto& change : comparison.changes) {
    if (change.medians.name == measure.gate_name) return {change.estimate, marked_verdict(change.verdict)};
  }
  return {measure.value(entry)->median / before->median - 1, {"not tested", Tone::quiet}};
}

std::string_view meaning_of(protocol::Stage stage) {
  constexpr auto kMeanings = std::to_array<std::string_view>(
      {"finding the model's files", "starting the process and loading its libraries", "reading the configuration",
       "building the tokenizer", "getting the weights into memory", "readying the model for its first input",
       "answering for the first time"});
  return kMeanings[static_cast<std::size_t>(stage)];
}

std::string_view input_noun(const record::Case& result) {
  const bool tensors =
      result.model.info.task == "tensors" || !result.settings.input.empty() || !result.settings.shape.empty();
  return tensors ? "input" : "sentence";
}

}  // namespace wisdom::report
