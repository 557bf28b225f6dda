#include "wisdom/metrics/saving.hpp"

#include <cmath>

#include "wisdom/core/json.hpp"
#include "wisdom/metrics/capacity_summary.hpp"
#include "wisdom/metrics/summary.hpp"

namespace wisdom::metrics {
namespace {

/// Nanoseconds and bytes are whole numbers, like the samples that they come from.
Json json_of(double value, Quantity quantity) {
  return quantity == Quantity::time || quantity == Quantity::size ? Json(std::llround(value)) : Json(value);
}

void put_whole(Json& json, std::string_view key, std::optional<double> value) {
  if (value) json[key] = std::llround(*value);
}

Json json_of(const stats::Estimate& estimate, Quantity quantity) {
  Json json{{"median", json_of(estimate.median, quantity)}};
  if (!estimate.interval) return json;
  json["low"] = json_of(estimate.interval->low, quantity);
  json["high"] = json_of(estimate.interval->high, quantity);
  return json;
}

/// Without the sentences.
Json json_of(const Summary& summary) {
  Json json{{"cache", summary.cache}, {"warnings", summary.warnings}};
  for (const auto& [metric, estimate] : summary.figures) {
    if (metric->summary_key.empty()) continue;
    json[Json::json_pointer("/" + std::string(metric->summary_key))] =
        metric->is_median() ? json_of(estimate, metric->quantity) : json_of(estimate.median, metric->quantity);
  }
  for (const auto& [stage, steps] : summary.steps) {
    for (const auto& [name, estimate] : steps) json["steps_ns"][stage][name] = json_of(estimate, Quantity::time);
  }
  if (summary.probe) json["probe_ns"] = json_of(*summary.probe, Quantity::time);
  if (summary.calls) {
    json["calls"]["count"] = summary.calls->count;
    put_whole(json["calls"], "median_ns", summary.calls->median);
  }
  return json;
}

Json json_of(const TrialSummary& trial) {
  Json json{{"rate", trial.rate},
            {"finding", name_of(trial.finding)},
            {"unsure", trial.unsure},
            {"requests", trial.requests},
            {"unanswered", trial.unanswered}};
  put_if_present(json, "missed_share", trial.missed_share);
  put_if_present(json, "mean_batch", trial.batch);
  put_whole(json, "median_ns", trial.median);
  put_whole(json, "at_objective_ns", trial.at_objective);
  for (const auto value : trial.at_more)
    json["at_more_objectives_ns"].push_back(value ? Json(std::llround(*value)) : Json());
  put_if_present(json, "good_rate", trial.good_rate);
  put_if_present(json, "tokens_per_second", trial.token_rate);
  put_whole(json, "lateness_p99_ns", trial.late_p99);
  if (trial.errors > 0) json["errors"] = trial.errors;
  put_whole(json, "p90_ns", trial.p90);
  put_whole(json, "p95_ns", trial.p95);
  put_whole(json, "p99_ns", trial.p99);
  put_whole(json, "queueing_ns", trial.queueing);
  put_whole(json, "service_ns", trial.service);
  put_whole(json, "lateness_ns", trial.lateness);
  put_whole(json, "round_trip_ns", trial.round_trip);
  return json;
}

Json json_of(const CapacitySummary& summary) {
  Json json{{"lost_workers", summary.lost_workers}, {"warnings", summary.warnings}, {"trials", Json::array()}};
  for (const auto& trial : summary.trials) json["trials"].push_back(json_of(trial));
  put_if_present(json, "held_rate", summary.held);
  put_if_present(json, "at_least_rate", summary.at_least);
  put_if_present(json, "at_most_rate", summary.at_most);
  put_if_present(json, "not_held_rate", summary.not_held);
  put_if_present(json, "ceiling_rate", summary.ceiling);
  put_whole(json, "idle_latency_ns", summary.idle_latency);
  put_whole(json, "ready_ns", summary.ready);
  put_whole(json, "pss_bytes", summary.pss_bytes);
  put_whole(json, "added_worker_bytes", summary.added_worker_bytes);
  return json;
}

void add_summary(const record::Case& result, Json& json) { json["summary"] = json_of(summarize(result)); }

void add_summaries(const record::CapacityCase& capacity_case, Json& json) {
  add_summary(capacity_case.result, json);
  json["capacity"]["summary"] = json_of(summarize(capacity_case));
}

void write_atomically(const auto& run, const fs::path& file) {
  PendingFile pending(file);
  stream_run(run, [&](std::string_view text) { pending.append(text); });
  pending.commit();
}

}  // namespace

void stream_run(const record::Run& run, const record::TextSink& write) { serialize(run, add_summary, write); }

void stream_run(const record::CapacityRun& run, const record::TextSink& write) { serialize(run, add_summaries, write); }

void write_run(const record::Run& run, const fs::path& file) { write_atomically(run, file); }

void write_run(const record::CapacityRun& run, const fs::path& file) { write_atomically(run, file); }

}  // namespace wisdom::metrics
