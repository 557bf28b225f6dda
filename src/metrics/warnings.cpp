#include "warnings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "extractors.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/repeats.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

using record::Case;
using record::Sentence;
using Warning = std::optional<std::string>;

constexpr double kToleratedShare = 0.05;
constexpr double kBusyShareOfThreads = 0.15;
constexpr double kWideShare = 0.3;
constexpr std::size_t kFewestForLeak = 10;

double width(const stats::Estimate& estimate) {
  return estimate.interval ? estimate.interval->high - estimate.interval->low : 0;
}

Warning busy_machine(const Case& result, const Summary& /*summary*/) {
  if (!result.other_cores || !result.machine) return std::nullopt;
  const int threads = result.settings.threads.value_or(result.machine->cores);
  const int spare = std::max(result.machine->cpus - threads, 0);
  if (*result.other_cores - spare <= kBusyShareOfThreads * threads) return std::nullopt;
  return fmt::format(
      "The machine was busy: other programs used {:.1f} of its {}, so times are too long. "
      "Measure again when it is idle.",
      *result.other_cores, counted(static_cast<std::size_t>(result.machine->cpus), "CPU"));
}

Warning too_many_threads(const Case& result, const Summary& /*summary*/) {
  if (!result.machine || result.processes.empty() || result.settings.threads <= result.machine->cores) return {};
  return fmt::format("{} threads shared {}, so they waited for each other. Lower --threads.", *result.settings.threads,
                     counted(static_cast<std::size_t>(result.machine->cores), "core"));
}

Warning wide_spread(std::string_view figure, const Metric& metric, const Summary& summary, std::string_view cause) {
  const auto estimate = summary.of(metric);
  // Below the gate's floor, a spread changes no decision.
  if (!estimate || width(*estimate) <= std::max(kWideShare * estimate->median, *metric.floor)) return std::nullopt;
  return fmt::format("{} varied widely between processes, from {} to {}{}.{}", figure,
                     format_ns(estimate->interval->low), format_ns(estimate->interval->high), cause, kAdviceOnSpread);
}

// Pairing takes out the spread that both sides share, so it is no reason for doubt there.

Warning wide_load(const Case& result, const Summary& summary) {
  const auto widest = std::ranges::max_element(summary.stages, {}, [](const auto& stage) {
    return stage.first == protocol::Stage::first_inference ? 0 : width(stage.second);
  });
  if (result.pairing || widest == summary.stages.end()) return std::nullopt;
  const auto stage = name_of(widest->first);
  const auto* words = result.engine && result.engine->name == "server" ? protocol::server_stage(stage) : nullptr;
  return wide_spread(
      "Load", kLoad, summary,
      words != nullptr ? fmt::format(", most of all {}", words->before) : fmt::format(", most of all in {}", stage));
}

Warning wide_latency(const Case& result, const Summary& summary) {
  if (result.pairing) return std::nullopt;
  const bool drifted = summary.probe && width(*summary.probe) > kWideShare / 2 * summary.probe->median;
  const auto* cause = drifted ? ": the machine's own speed varied too" : ", though the machine's own speed held";
  return wide_spread(result.medium ? "Latency" : "Sentence latency", kLatency, summary,
                     is_attached(result.settings) ? "" : cause);
}

Warning unexpected_cache(const Case& result, const Summary& /*summary*/) {
  const auto share = unexpected_resident_share(result);
  if (!share) return std::nullopt;
  if (result.settings.cache == "warm") {
    return fmt::format(
        "The cache was not warm: only {:.0f}% of the model's files stayed in memory, "
        "so load includes reading the disk. Free some memory.",
        100 * *share);
  }
  return fmt::format(
      "The cache was not cold: {:.0f}% of the model's files stayed in memory. "
      "They are on tmpfs, or another process maps them.",
      100 * *share);
}

Warning unstaged_time(const Case& result, const Summary& summary) {
  const auto unstaged = stats::estimate(unstaged_times(result));
  const auto load = summary.of(kLoad);
  if (!unstaged || !load || unstaged->median <= std::max(0.05 * load->median, *kLoad.floor)) return {};
  // Ours put all their work in stages, so between those they only wait for a CPU.
  if (!result.settings.worker) {
    return fmt::format(
        "The worker waited {} between its stages, which load leaves out. Measure again when the machine is idle.",
        format_ns(unstaged->median));
  }
  return fmt::format(
      "The worker spent {} of its load in no stage, so load is too short by that much. "
      "Put all of its work inside a stage{}.",
      format_ns(unstaged->median), busy_machine(result, summary) ? ", unless it only waited for the busy machine" : "");
}

Warning cached_calls(const Case& result, const Summary& /*summary*/) {
  if (result.settings.prompt_cache) return std::nullopt;
  if (const auto times = cached_prompts(result)) {
    return fmt::format(
        "A prompt's first token took {} when it was new, and {} in its repeats, whose figures these are. A cache seems "
        "to serve them: turn it off in the server, or add --prompt-cache if you mean to time it.",
        format_ns(times->first), format_ns(times->repeated));
  }
  const auto times = cached_answers(result);
  if (!times) return std::nullopt;
  return fmt::format(
      "An input's first call took {}, and its repeats {}. Latency, rates and capacity are those of the repeats. Either "
      "answers "
      "are cached, so turn that off, or the runtime compiles for each new shape, which new inputs will pay for too.{}",
      format_ns(times->first), format_ns(times->repeated),
      times->outlives_process ? " Most processes found them ready, as with a cache on disk, so even the first calls "
                                "are mostly the cache's, and the next run may show no warning."
                              : "");
}

Warning climbing_latency(const Case& result, const Summary& /*summary*/) {
  const auto climb = latency_climb(result);
  if (!climb) return std::nullopt;
  return fmt::format(
      "Latency climbed within each process: its last passes took {:.0f}% longer than its first, so the figure depends "
      "on how long "
      "it runs. Look for something that grows with each call, or for a processor that throttles.",
      100 * *climb);
}

Warning climbing_memory(const Case& result, const Summary& /*summary*/) {
  const auto gained = stats::estimate(each_process(result, stored<&record::Process::gained_bytes>));
  // In a few calls, an allocator still grows by itself.
  if (!gained || gained->median <= *kMemory.floor || timed_calls(result) < kFewestForLeak * result.processes.size())
    return {};
  return fmt::format(
      "Memory climbed by {} during a process's timed calls, so its peak depends on how long it runs. Look for "
      "something that "
      "is kept from each call.",
      kMemory.text(gained->median));
}

/// "2 of 12 inputs (the first is "…")", or nothing if none has the fault.
Warning inputs_with(const Case& result, bool (*fault)(const Sentence&)) {
  const auto first = std::ranges::find_if(result.sentences, fault);
  if (first == result.sentences.end()) return std::nullopt;
  return fmt::format("{} of {} (the first is \"{}\")", std::ranges::count_if(result.sentences, fault),
                     counted(result.sentences.size(), "input"), input_text(*first, 24));
}

Warning cut_inputs(const Case& result, const Summary& /*summary*/) {
  const auto inputs = inputs_with(result, [](const Sentence& sentence) { return sentence.answer.cut_tokens > 0; });
  if (!inputs) return std::nullopt;
  return fmt::format("Cut to the model's longest input, so timed in part: {}.", *inputs);
}

Warning doubtful_inputs(const Case& result, const Summary& /*summary*/) {
  const auto has_warning = [](const Sentence& sentence) { return sentence.answer.warning.has_value(); };
  const auto inputs = inputs_with(result, has_warning);
  if (!inputs) return std::nullopt;
  return fmt::format("{}: {}.", *std::ranges::find_if(result.sentences, has_warning)->answer.warning, *inputs);
}

bool mostly_unknown(const Sentence& sentence) {
  const auto& answer = sentence.answer;
  return answer.unknown_tokens.value_or(0) > answer.text_tokens.value_or(static_cast<int>(answer.token_ids.size())) / 2;
}

Warning unknown_inputs(const Case& result, const Summary& /*summary*/) {
  const auto inputs = inputs_with(result, mostly_unknown);
  if (!inputs) return std::nullopt;
  const bool decomposed = std::ranges::any_of(result.sentences, [](const Sentence& sentence) {
    return mostly_unknown(sentence) && is_decomposed(input_text(sentence));
  });
  return fmt::format("Mostly unknown tokens, so shorter than real inputs: {}. {}", *inputs,
                     decomposed ? "The text is in decomposed Unicode (NFD); save it composed (NFC)."
                                : "The vocabulary lacks that script, or the tokenizer's files are not whole.");
}

}  // namespace

std::optional<double> unexpected_resident_share(const Case& result) {
  const double wanted = result.settings.cache == "warm" ? 1 : 0;
  double furthest = wanted;
  for (const auto& process : result.processes) {
    const double share = process.resident_share.value_or(wanted);
    if (std::abs(share - wanted) > std::abs(furthest - wanted)) furthest = share;
  }
  return std::abs(furthest - wanted) > kToleratedShare ? std::optional(furthest) : std::nullopt;
}

std::vector<std::string> find_warnings(const Case& result, const Summary& summary) {
  auto warnings = result.warnings;
  warnings.insert(warnings.end(), result.model.info.warnings.begin(), result.model.info.warnings.end());
  for (const auto check :
       {cached_calls, climbing_latency, climbing_memory, busy_machine, too_many_threads, wide_load, wide_latency,
        unexpected_cache, unstaged_time, cut_inputs, doubtful_inputs, unknown_inputs}) {
    if (auto warning = check(result, summary)) warnings.push_back(std::move(*warning));
  }
  return warnings;
}

}  // namespace wisdom::metrics
