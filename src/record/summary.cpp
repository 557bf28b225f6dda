#include "wisdom/record/summary.hpp"

#include <algorithm>
#include <numeric>

#include "fields.hpp"
#include "warnings.hpp"
#include "wisdom/record/figures.hpp"

namespace wisdom::record {
namespace {

SentenceSummary summarize_sentence(const Sentence& sentence) {
  SentenceSummary summary{.latency = stats::estimate(latencies(sentence))};
  for (const auto& [name, medians] : sentence.parts) {
    if (!medians.empty()) summary.parts[name] = stats::median(in_ns(medians));
  }
  for (const auto& [name, medians] : sentence.generation) {
    if (!medians.empty()) summary.generation[name] = stats::median(in_ns(medians));
  }
  return summary;
}

std::optional<Calls> summarize_calls(const Case& result) {
  const auto times = call_latencies(result);
  if (times.empty()) return std::nullopt;
  // The latencies of calls that overlap add up to more time than passed.
  double elapsed = 0;
  for (const auto& process : result.processes)
    elapsed += static_cast<double>(process.elapsed.value_or(Duration()).count());
  const double total = elapsed > 0 ? elapsed : std::reduce(times.begin(), times.end());
  const double mean_seconds = total / static_cast<double>(times.size()) / 1e9;
  return Calls{.count = times.size(),
               .median = stats::median(times),
               .p90 = stats::percentile(times, 0.90),
               .p95 = stats::percentile(times, 0.95),
               .p99 = stats::percentile(times, 0.99),
               .items_per_second = result.settings.batch / mean_seconds};
}

void put_estimate(Json& json, std::string_view key, const std::optional<stats::Estimate>& estimate) {
  if (!estimate) return;
  auto& entry = json[key];
  put_whole(entry, "median", estimate->median);
  if (!estimate->interval) return;
  put_whole(entry, "low", estimate->interval->low);
  put_whole(entry, "high", estimate->interval->high);
}

void put_generation(Json& json, const Reading& reading) {
  const auto& [metric, estimate] = reading;
  const std::string key(metric->key);
  if (metric->scale == Scale::time) return put_estimate(json, key + "_ns", estimate);
  json[key][metric->scale == Scale::length ? "mean" : "median"] = estimate.median;
  if (estimate.interval) json[key].update({{"low", estimate.interval->low}, {"high", estimate.interval->high}});
}

}  // namespace

std::string cache_state(const Case& result) {
  const auto& asked = result.settings.cache;
  if (stray_resident_share(result)) return "not " + asked;
  const bool checked =
      std::ranges::all_of(result.processes, [](const auto& process) { return process.resident_share.has_value(); });
  return asked == "cold" && !checked ? "unverified" : asked;
}

stats::Values call_latencies(const Case& result) {
  stats::Values times;
  const auto batch = static_cast<std::size_t>(result.settings.batch);
  for (std::size_t first = 0; first < result.sentences.size(); first += batch) {
    for (const auto& samples : result.sentences[first].samples) {
      const auto values = in_ns(samples);
      times.insert(times.end(), values.begin(), values.end());
    }
  }
  return times;
}

Summary summarize(const Case& result) {
  Summary summary{.load = stats::estimate(load_times(result)),
                  .first_answer = stats::estimate(first_answer_times(result)),
                  .sentence_latency = stats::estimate(sentence_latencies(result)),
                  .peak_rss_bytes = stats::estimate(peak_memory(result)),
                  .probe = stats::estimate(probe_times(result)),
                  .peak_device_bytes = stats::estimate(peak_device_memory(result)),
                  .calls = summarize_calls(result),
                  .readings = readings(result),
                  .cache = cache_state(result)};
  for (const auto stage : protocol::kStages) {
    if (const auto estimate = stats::estimate(stage_times(result, stage))) summary.stages[stage] = *estimate;
  }
  for (const auto& [stage, steps] : step_times(result)) {
    for (const auto& [name, times] : steps) summary.steps[stage][name] = *stats::estimate(times);
  }
  for (const auto& sentence : result.sentences) summary.sentences.push_back(summarize_sentence(sentence));
  summary.warnings = find_warnings(result, summary);
  return summary;
}

void to_json(Json& json, const Summary& summary) {
  json = {{"cache", summary.cache}, {"warnings", summary.warnings}};
  for (const auto& [stage, estimate] : summary.stages) put_estimate(json["stages_ns"], name_of(stage), estimate);
  for (const auto& [stage, steps] : summary.steps) {
    for (const auto& [name, estimate] : steps) put_estimate(json["steps_ns"][stage], name, estimate);
  }
  put_estimate(json, "load_ns", summary.load);
  put_estimate(json, "time_to_first_answer_ns", summary.first_answer);
  put_estimate(json, "sentence_latency_ns", summary.sentence_latency);
  put_estimate(json, "peak_rss_bytes", summary.peak_rss_bytes);
  put_estimate(json, "peak_device_bytes", summary.peak_device_bytes);
  put_estimate(json, "probe_ns", summary.probe);
  for (const auto& reading : summary.readings) {
    if (!reading.metric->is_score()) put_generation(json["generation"], reading);
  }
  if (!summary.calls) return;
  auto& calls =
      json["calls"] = {{"count", summary.calls->count}, {"items_per_second", summary.calls->items_per_second}};
  put_whole(calls, "median_ns", summary.calls->median);
  put_whole(calls, "p90_ns", summary.calls->p90);
  put_whole(calls, "p95_ns", summary.calls->p95);
  put_whole(calls, "p99_ns", summary.calls->p99);
}

}  // namespace wisdom::record
