#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/capacity.hpp"
#include "views/phrases.hpp"
#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using metrics::Finding;

std::string objective_text(const record::Objective& objective) {
  return fmt::format("{} within {}", metrics::percentile_name(objective), format_duration(objective.limit));
}

std::string what_held(const metrics::CapacitySummary& summary) {
  const auto best = std::ranges::find(summary.trials, summary.held, &metrics::TrialSummary::rate);
  auto text = best != summary.trials.end() ? fmt::format("{} {}", metrics::format_rate(best->rate), finding_text(*best))
                                           : "no rate that was tried held";
  if (summary.not_held && summary.held) {
    text += fmt::format(", and {} {}did not", metrics::format_rate(*summary.not_held),
                        summary.at_most == summary.not_held ? "" : "probably ");
  }
  if (summary.not_held && !summary.held) text += fmt::format(", not even {}", metrics::format_rate(*summary.not_held));
  text += '.';
  if (best != summary.trials.end() && best->token_rate && best->good_rate) {
    text += fmt::format(" There, {} were within every limit, and it wrote {:.0f} tokens a second.",
                        metrics::format_rate(*best->good_rate), *best->token_rate);
  }
  if (!summary.at_most) return text;
  const auto most = metrics::format_rate(*summary.at_most);
  text += summary.at_least ? fmt::format(" Allowing for chance, the limit lies between {} and {}.",
                                         metrics::format_rate(*summary.at_least), most)
                           : fmt::format(" Allowing for chance, the limit is only known to lie below {}.", most);
  return text;
}

Paragraph conclusion(const AnalyzedCapacityCase& one) {
  const auto& [capacity_case, name, summary] = one;
  if (capacity_case->result.failure) {
    auto text = fmt::format("{}: {}", name, outcome(capacity_case->result));
    if (summary.lost_workers > 0 && !backends::is_served(capacity_case->result.settings))
      text += fmt::format(", with {} lost", counted(summary.lost_workers, "worker"));
    text += ", so its capacity is unknown.";
    if (summary.held) text += " Until then, " + what_held(summary);
    return {text, never_ended(capacity_case->result) ? Tone::warning : Tone::bad};
  }
  if (!summary.idle_miss)
    return {fmt::format("{}: {}", name, what_held(summary)), summary.held ? Tone::plain : Tone::bad};
  const auto& [objective, value] = *summary.idle_miss;
  const auto wait = capacity_case->capacity.max_wait;
  return {fmt::format("{}: even {} misses the objective, with a {} {}{}.{}", name,
                      backends::is_served(capacity_case->result.settings) ? "without load it" : "an idle worker",
                      metrics::percentile_name(objective), value ? "of " + format_ns(*value) : "that falls on errors",
                      wait > Duration() ? fmt::format(", of which {} is --max-wait", format_duration(wait)) : "",
                      summary.trials.empty() ? " So no rate was tried." : " Under load, " + what_held(summary)),
          Tone::bad};
}

void add_best(std::vector<Paragraph>& lines, const AnalyzedCapacity& analyzed) {
  const auto best = best_case(analyzed);
  if (!best) return;
  const auto& [capacity_case, rivals] = *best;
  auto text = fmt::format("{} took the most requests within the objective: {}.", capacity_case->name,
                          metrics::format_rate(*capacity_case->summary.held));
  if (!rivals.empty()) text += fmt::format(" These trials don't tell it apart from {}.", fmt::join(rivals, " or "));
  lines.push_back({text, Tone::strong});
}

/// Whether every rate held, and the highest was still far from what it could answer.
bool has_room(const AnalyzedCapacityCase& one) {
  const auto& summary = one.summary;
  const auto held = [](const metrics::TrialSummary& trial) { return trial.finding == Finding::held; };
  return !one.capacity_case->result.failure && summary.held && std::ranges::all_of(summary.trials, held) &&
         (!summary.at_most || *summary.held < 0.9 * *summary.at_most);
}

void add_advice(std::vector<Paragraph>& lines, const AnalyzedCapacity& analyzed) {
  if (std::ranges::any_of(analyzed.cases, has_room))
    lines.push_back(
        {"Where every rate held, the limit may lie higher. Try a higher --rate, or leave it out for a search.",
         Tone::quiet});
  const auto is_open = [](const metrics::TrialSummary& trial) {
    return trial.unsure || trial.finding == Finding::too_short;
  };
  if (std::ranges::any_of(analyzed.cases, [&](const auto& one) {
        return !has_room(one) && std::ranges::any_of(one.summary.trials, is_open);
      }))
    lines.push_back({"A longer --duration narrows what chance leaves open.", Tone::quiet});
}

/// What all splits have is said once.
void add_warnings(std::vector<Paragraph>& lines, const AnalyzedCapacity& analyzed) {
  for (const auto& one : analyzed.cases) {
    for (const auto& warning : one.summary.warnings) {
      const bool shared = std::ranges::all_of(analyzed.cases, [&](const AnalyzedCapacityCase& other) {
        return std::ranges::count(other.summary.warnings, warning) > 0;
      });
      if (shared && &one != analyzed.cases.data()) continue;
      lines.push_back({fmt::format("warning: {}{}", shared ? "" : one.name + ": ", warning), Tone::warning});
    }
  }
}

std::string gpu_memory_note(const record::Case& result) {
  const auto peaks = metrics::kGpuMemory.values(result);
  const auto tensors = peaks.empty()
                           ? "its tensors"
                           : format_bytes(static_cast<std::uint64_t>(std::ranges::max(peaks))) + " or more of tensors";
  return fmt::format("note: Memory here is the host's. On the GPU, each worker also holds a context and {}.", tensors);
}

}  // namespace

std::vector<std::string> headline_parts(const AnalyzedCapacity& analyzed) {
  const auto& [result, capacity] = analyzed.run->cases.front();
  const auto& info = result.model.info;
  std::vector<std::string> parts{model_name(result)};
  if (info.task) parts.push_back(*info.task);
  parts.push_back(engine_name(result));
  if (result.settings.device != "cpu") parts.push_back(info.device.value_or(result.settings.device));
  if (const auto length = metrics::kOutputTokens.estimate(result))
    parts.push_back(fmt::format("outputs of {:.0f} tokens", length->median));
  if (result.settings.batch > 1) parts.push_back(fmt::format("batches of up to {}", result.settings.batch));
  if (capacity.max_wait > Duration()) parts.back() += ", waiting up to " + format_duration(capacity.max_wait);
  for (const auto& objective : capacity.objectives()) parts.push_back(objective_text(objective));
  return parts;
}

std::vector<Paragraph> conclusions(const AnalyzedCapacity& analyzed) {
  std::vector<Paragraph> lines;
  add_best(lines, analyzed);
  for (const auto& one : analyzed.cases) lines.push_back(conclusion(one));
  add_advice(lines, analyzed);
  const auto& first = analyzed.run->cases.front().result;
  for (const auto& note : first.model.info.notes) lines.push_back({"note: " + note});
  if (first.settings.device != "cpu") lines.push_back({gpu_memory_note(first)});
  add_warnings(lines, analyzed);
  return lines;
}

std::string finding_text(const metrics::TrialSummary& trial) {
  if (trial.finding == Finding::too_short) return "too short to tell";
  return (trial.unsure ? "probably " : "") + spaced(name_of(trial.finding));
}

std::vector<std::pair<std::string, std::string>> capacity_terms(const record::Case& result) {
  std::vector<std::pair<std::string, std::string>> terms{
      {"latency",
       "From when a request was due until its answer. A percentile is shown only if enough requests support "
       "it, and it falls on one that was answered."},
      {"missed", "The share of requests that were over a limit, or got an error or no answer."},
      {"good", "The requests a second that were within every limit."},
      {"first token", "From when a request was due until the first text of its answer."},
      {"later token", "The mean time for each token after that, within one answer."},
      {"queueing", "The mean time until a request was sent to a worker."},
      {"service", "The mean time from then until its answer."},
      {"sent late by", "Of queueing, what wisdom-bench added by sending a request late."},
      {"round trip", "Of service, what passed outside the worker's own timer."},
      {"probably", "The 95% interval of the missed share includes what the objective allows."},
      {"overloaded", "The workers cannot sustain that rate, whatever the latencies of a short trial."},
      {"too short to tell", "So near the ceiling, a queue takes longer than this trial to reach its usual length."},
      {"highest held, lowest missed", "Of the rates that were tried, the two between which the objective gives way."},
      {"ceiling", "The requests a second that the workers answer when they never wait."},
      {"idle", "The latency of requests that meet no other."},
      {"start-up", "From starting all workers at once until each has given its first answer."},
      {"memory", "Of all workers after their last trial, with each shared page counted once (PSS)."},
      {"per added worker", "The memory that a worker shares with no other. It takes two workers to measure."}};
  if (!backends::is_served(result.settings)) return terms;
  std::erase_if(terms, [](const auto& term) { return term.second.find("worker") != std::string::npos; });
  terms.insert(terms.end(),
               {{"overloaded", "The server cannot sustain that rate, whatever the latencies of a short trial."},
                {"ceiling", "The most requests a second that it answered, with many at once."},
                {"start-up", "From starting the server until its first answer."},
                {"memory", "Of the server after its last trial, with each shared page counted once (PSS)."}});
  return terms;
}

}  // namespace wisdom::report
