#include "measures.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace wisdom::report {
namespace {

using record::Summary;

constexpr Unit kMilliseconds{"ms", 1e6};

Measure measure_of(const record::Metric& metric) {
  using record::Scale;
  return {metric.name,
          metric.key,
          metric.meaning,
          metric.unit(),
          metric.scale == Scale::time    ? time_unit
          : metric.scale == Scale::share ? +[](double) { return Unit{"%", 0.01}; }
                                         : +[](double) { return Unit(); },
          [&metric](const Summary& summary) { return find_reading(summary.readings, metric); },
          metric.scale == Scale::rate || metric.scale == Scale::points || metric.scale == Scale::share,
          &metric};
}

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
    "peak GPU memory", "gpu_memory", "The most that the model's tensors held on the GPU, without the driver's context.",
    {"MB", 1e6},       size_unit,    [](const Summary& summary) { return summary.peak_device_bytes; }};

std::vector<const Measure*> measures_of(std::span<const Entry* const> entries) {
  static const auto optional = [] {
    std::vector<Measure> all;
    std::ranges::transform(record::metrics(), std::back_inserter(all), measure_of);
    return all;
  }();
  std::vector measures{&kLatency};
  for (const auto& measure : optional) {
    if (std::ranges::any_of(entries, [&](const Entry* entry) { return measure.value(*entry).has_value(); }))
      measures.push_back(&measure);
  }
  measures.insert(measures.end(), {&kRate, &kLoad, &kFirstAnswer, &kMemory});
  if (std::ranges::any_of(entries, [](const Entry* entry) { return kDeviceMemory.value(*entry).has_value(); }))
    measures.push_back(&kDeviceMemory);
  return measures;
}

std::vector<const Measure*> measures_of(const Survey& survey) {
  std::vector<const Entry*> entries;
  entries.reserve(survey.entries.size());
  for (const auto& entry : survey.entries) entries.push_back(&entry);
  return measures_of(entries);
}

std::string_view Measure::statistic() const {
  if (metric != nullptr && metric->is_score()) return "score";
  return this == &kRate || !is_ranked() ? "mean" : "median";
}

std::optional<stats::Estimate> Measure::value(const Entry& entry) const {
  return entry.result->failure ? std::nullopt : of(entry.summary);
}

std::string Measure::text(double value) const {
  if (metric != nullptr) return metric->text(value);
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
  if (!before) return {.verdict = {"no baseline figure", Tone::quiet}};
  if (before->median <= 0) return {.verdict = {"it was 0", Tone::quiet}};
  const bool withheld = measure.metric != nullptr &&
                        std::ranges::count(comparison.contrasts, measure.metric, &compare::Contrast::metric) == 0;
  if (comparison.changes.empty() || withheld) return {.verdict = marked_verdict(compare::Verdict::not_comparable)};
  for (const auto& change : comparison.changes) {
    if (change.medians.name == measure.gate_name) return {change.estimate, marked_verdict(change.verdict)};
    if (change.medians.name == compare::kTokenRateInverse && measure.gate_name == compare::kTokenRate)
      return {1 / (1 + change.estimate) - 1, marked_verdict(change.verdict)};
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
