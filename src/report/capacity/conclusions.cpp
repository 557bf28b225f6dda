#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "capacity/sizing.hpp"
#include "survey.hpp"
#include "wisdom/record/figures.hpp"
#include "wisdom/record/metrics.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

using record::Finding;
using record::format_rate;

std::string objective_text(const record::Objective& objective) {
  return fmt::format("{} within {}", percentile_name(objective), format_duration(objective.limit));
}

bool idle_misses(const SizedSplit& sized) {
  return sized.summary.idle_latency > static_cast<double>(sized.split->capacity.objective.limit.count());
}

std::string what_held(const record::SplitSummary& summary) {
  auto text = summary.held ? fmt::format("{} held", format_rate(*summary.held)) : "no rate that was tried held";
  if (summary.not_held && summary.held) text += fmt::format(", and {} did not", format_rate(*summary.not_held));
  if (summary.not_held && !summary.held) text += fmt::format(", not even {}", format_rate(*summary.not_held));
  text += '.';
  if (!summary.at_most) return text;
  const auto most = format_rate(*summary.at_most);
  text += summary.at_least ? fmt::format(" Allowing for chance, the limit lies between {} and {}.",
                                         format_rate(*summary.at_least), most)
                           : fmt::format(" Allowing for chance, the limit is only known to lie below {}.", most);
  return text;
}

Paragraph conclusion(const SizedSplit& sized) {
  const auto& [split, name, summary] = sized;
  if (split->result.failure) {
    auto text = fmt::format("{}: {}", name, outcome(split->result));
    if (summary.lost_workers > 0) text += fmt::format(", with {} lost", counted(summary.lost_workers, "worker"));
    text += ", so its capacity is unknown.";
    if (summary.held) text += " Until then, " + what_held(summary);
    return {text, never_ended(split->result) ? Tone::warning : Tone::bad};
  }
  if (!idle_misses(sized))
    return {fmt::format("{}: {}", name, what_held(summary)), summary.held ? Tone::plain : Tone::bad};
  const auto wait = split->capacity.max_wait;
  return {fmt::format("{}: even an idle worker misses the objective, with a {} of {}{}.{}", name,
                      percentile_name(split->capacity.objective), format_ns(*summary.idle_latency),
                      wait > Duration() ? fmt::format(", of which {} is --max-wait", format_duration(wait)) : "",
                      summary.trials.empty() ? " So no rate was tried." : " Under load, " + what_held(summary)),
          Tone::bad};
}

/// Among several splits. Another is behind only if it cannot reach what the best surely holds.
void add_best(std::vector<Paragraph>& lines, const Sizing& sizing) {
  std::vector<const SizedSplit*> ranked;
  for (const auto& sized : sizing.splits) {
    if (!sized.split->result.failure && sized.summary.held && !idle_misses(sized)) ranked.push_back(&sized);
  }
  if (sizing.splits.size() < 2 || ranked.empty()) return;
  const auto* best = std::ranges::max(ranked, {}, [](const SizedSplit* sized) { return sized->summary.held; });
  std::vector<std::string> rivals;
  for (const auto* other : ranked) {
    if (other != best && other->summary.at_most > best->summary.at_least) rivals.push_back(other->name);
  }
  auto text = fmt::format("The most, {}, was held by {}.", format_rate(*best->summary.held), best->name);
  if (!rivals.empty()) text += fmt::format(" These trials don't tell it apart from {}.", fmt::join(rivals, " or "));
  lines.push_back({text, Tone::strong});
}

/// What all splits have is said once.
void add_warnings(std::vector<Paragraph>& lines, const Sizing& sizing) {
  for (const auto& sized : sizing.splits) {
    for (const auto& warning : sized.summary.warnings) {
      const bool shared = std::ranges::all_of(sizing.splits, [&](const SizedSplit& other) {
        return std::ranges::count(other.summary.warnings, warning) > 0;
      });
      if (shared && &sized != sizing.splits.data()) continue;
      lines.push_back({fmt::format("warning: {}{}", shared ? "" : sized.name + ": ", warning), Tone::warning});
    }
  }
}

std::string gpu_memory_note(const record::Case& result) {
  const auto peaks = peak_device_memory(result);
  const auto tensors = peaks.empty()
                           ? "its tensors"
                           : format_bytes(static_cast<std::uint64_t>(std::ranges::max(peaks))) + " or more of tensors";
  return fmt::format("note: Memory here is the host's. On the GPU, each worker also holds a context and {}.", tensors);
}

}  // namespace

std::vector<std::string> headline_parts(const Sizing& sizing) {
  const auto& [result, capacity] = sizing.run->splits.front();
  const auto& info = result.model.info;
  std::vector<std::string> parts{model_name(result)};
  if (info.task) parts.push_back(*info.task);
  if (const auto backend = backend_name(result); backend != parts.front())
    parts.push_back(info.precision ? fmt::format("{} {}", backend, *info.precision) : backend);
  if (result.settings.device != "cpu") parts.push_back(info.device.value_or(result.settings.device));
  for (const auto& [metric, estimate] : readings(result)) {
    if (metric->scale == record::Scale::length)
      parts.push_back(fmt::format("outputs of {:.0f} tokens", estimate.median));
  }
  if (result.settings.batch > 1) parts.push_back(fmt::format("batches of up to {}", result.settings.batch));
  if (capacity.max_wait > Duration()) parts.back() += ", waiting up to " + format_duration(capacity.max_wait);
  parts.push_back(objective_text(sizing.objective));
  return parts;
}

std::vector<Paragraph> conclusions(const Sizing& sizing) {
  std::vector<Paragraph> lines;
  add_best(lines, sizing);
  for (const auto& sized : sizing.splits) lines.push_back(conclusion(sized));
  const auto is_open = [](const record::TrialSummary& trial) {
    return trial.unsure || trial.finding == Finding::too_short;
  };
  if (std::ranges::any_of(sizing.splits,
                          [&](const auto& sized) { return std::ranges::any_of(sized.summary.trials, is_open); }))
    lines.push_back({"A longer --duration narrows what chance leaves open.", Tone::quiet});
  const auto& first = sizing.run->splits.front().result;
  for (const auto& note : first.model.info.notes) lines.push_back({"note: " + note});
  if (first.settings.device != "cpu") lines.push_back({gpu_memory_note(first)});
  add_warnings(lines, sizing);
  return lines;
}

std::string finding_text(const record::TrialSummary& trial) {
  if (trial.finding == Finding::too_short) return "too short to tell";
  return (trial.unsure ? "probably " : "") + spaced(name_of(trial.finding));
}

std::vector<std::pair<std::string, std::string>> capacity_terms() {
  return {{"latency",
           "From when a request was due until its answer. A percentile is shown only if enough requests support "
           "it, and it falls on one that was answered."},
          {"missed", "The share of requests that were answered after the limit, or never."},
          {"queueing", "The mean time until a request was sent to a worker."},
          {"service", "The mean time from then until its answer."},
          {"late", "Of queueing, what wisdom-bench added by sending a request late."},
          {"round trip", "Of service, what passed outside the worker's own timer."},
          {"probably", "The 95% interval of the missed share includes what the objective allows."},
          {"overloaded", "The workers cannot sustain that rate, whatever the latencies of a short trial."},
          {"too short to tell", "So near the ceiling, a queue takes longer than this trial to reach its usual length."},
          {"ceiling", "The requests a second that the workers answer when they never wait."},
          {"idle", "The latency of requests that meet no other."},
          {"ready", "From starting all workers at once until each has given its first answer."},
          {"memory", "Of all workers after their last trial, with each shared page counted once (PSS)."},
          {"per added worker", "The memory that a worker shares with no other. It takes two workers to measure."}};
}

}  // namespace wisdom::report
