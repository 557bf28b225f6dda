#include <algorithm>
#include <array>

#include "extractors.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

using protocol::Stage;
using record::Case;

constexpr double kCallFloorNs = 5e3;
constexpr double kStageFloorNs = 1e6;
constexpr double kLoadFloorNs = 10e6;
constexpr double kMemoryFloorBytes = 10e6;

/// A stage's meaning continues "the stage of".
template <Stage Which>
constexpr Metric stage_row(std::string_view export_name, std::string_view summary_key, std::string_view meaning) {
  return {.key = name_of(Which),
          .group = Group::stage,
          .export_name = export_name,
          .summary_key = summary_key,
          .meaning = meaning,
          .floor = kStageFloorNs,
          .of_process = [](const Case& result, std::size_t at) { return stage_sum(result, at, Which, Which); }};
}

constexpr Metric score_row(std::string_view key, Quantity quantity, std::string_view name, std::string_view meaning,
                           Direction direction = Direction::more_is_better) {
  return {.key = key,
          .group = Group::score,
          .quantity = quantity,
          .direction = direction,
          .name = name,
          .export_name = key,
          .meaning = meaning};
}

/// The case's is that of all its calls together, since a tail is made of the few slow ones, wherever they were.
template <int Percent>
constexpr Metric percentile_row(std::string_view key, std::string_view name, std::string_view summary_key,
                                std::size_t fewest_calls, std::string_view meaning,
                                std::string_view guarded_with = {}) {
  return {.key = key,
          .group = Group::calls,
          .name = name,
          .short_name = key,
          .export_name = key,
          .summary_key = summary_key,
          .meaning = meaning,
          .floor = kCallFloorNs,
          .guarded_with = guarded_with,
          .fewest_calls = fewest_calls,
          .of_process = [](const Case& result,
                           std::size_t at) { return stats::percentile(call_latencies(result, at), Percent / 100.0); },
          .of_case = [](const Case& result) { return stats::percentile(call_latencies(result), Percent / 100.0); }};
}

constexpr auto kTable = std::to_array<Metric>({
    {.key = "latency",
     .group = Group::latency,
     .name = "sentence latency",
     .export_name = "sentence_latency",
     .summary_key = "sentence_latency_ns",
     .meaning = "The time for one input once the model is loaded, or for a whole batch: the geometric mean of the "
                "inputs' medians, so that short ones weigh as much as long ones.",
     .floor = kCallFloorNs,
     .default_threshold = 0.05,
     .of_process = sentence_latency},

    {.key = "output_tokens",
     .group = Group::generation,
     .quantity = Quantity::tokens,
     .direction = Direction::neither,
     .name = "output tokens",
     .export_name = "output_tokens",
     .summary_key = "generation/output_tokens/mean",
     .meaning = "The mean length of an answer, its end token included. A longer one takes longer.",
     .of_case = mean_output_tokens},
    {.key = "first_token",
     .group = Group::generation,
     .name = "time to first token",
     .short_name = "first token",
     .export_name = "first_token",
     .summary_key = "generation/first_token_ns",
     .meaning = "From the start of a call, tokenizing and any encoder included, until its first token is chosen.",
     .floor = kCallFloorNs,
     .of_process = [](const Case& result, std::size_t at) { return generation_time(result, at, "first_token"); }},
    {.key = "later_token",
     .group = Group::generation,
     .name = "time per later token",
     .short_name = "later token",
     .export_name = "later_token",
     .summary_key = "generation/later_token_ns",
     .meaning = "One step of the decoder after its first, for a whole batch and beam.",
     .floor = kCallFloorNs,
     .of_process = [](const Case& result, std::size_t at) { return generation_time(result, at, "later_token"); }},
    {.key = "longest_gap",
     .group = Group::generation,
     .name = "longest gap",
     .export_name = "longest_gap",
     .summary_key = "generation/longest_gap_ns",
     .meaning = "The longest wait between two pieces of text, in any of a server's timed streams.",
     .floor = kCallFloorNs,
     .of_process = longest_gap},
    {.key = "encoder",
     .group = Group::generation,
     .name = "encoder",
     .export_name = "encoder",
     .summary_key = "generation/encoder_ns",
     .meaning = "The time to read the input, in a model that has an encoder and a decoder.",
     .floor = kCallFloorNs,
     .of_process = [](const Case& result, std::size_t at) { return generation_time(result, at, "encoder"); }},
    {.key = "decoder",
     .group = Group::generation,
     .name = "decoder",
     .export_name = "decoder",
     .summary_key = "generation/decoder_ns",
     .meaning = "The time to write the whole answer after that, with the search.",
     .floor = kCallFloorNs,
     .of_process = [](const Case& result, std::size_t at) { return generation_time(result, at, "decoder"); }},
    {.key = "mean_token",
     .group = Group::generation,
     .export_name = "mean_token",
     .meaning = "The time of a pass, over all the tokens that it generates.",
     .floor = 0,
     .of_process = mean_token_time},
    {.key = "tokens_per_second",
     .group = Group::generation,
     .quantity = Quantity::token_rate,
     .direction = Direction::more_is_better,
     .name = "tokens per second",
     .short_name = "tokens/s",
     .export_name = "tokens_per_second",
     .summary_key = "generation/tokens_per_second",
     .meaning = "The tokens of all answers, over the whole time of their calls.",
     .inverse = "mean_token",
     .of_process = tokens_per_second},
    {.key = "prompt_tokens_per_second",
     .group = Group::generation,
     .quantity = Quantity::token_rate,
     .direction = Direction::more_is_better,
     .name = "prompt tokens per second",
     .short_name = "prompt/s",
     .export_name = "prompt_tokens_per_second",
     .summary_key = "generation/prompt_tokens_per_second",
     .meaning = "The tokens of all inputs, over the times to their first tokens.",
     .of_process = prompt_tokens_per_second},
    {.key = "later_tokens_per_second",
     .group = Group::generation,
     .quantity = Quantity::token_rate,
     .direction = Direction::more_is_better,
     .name = "later tokens per second",
     .short_name = "later/s",
     .export_name = "later_tokens_per_second",
     .summary_key = "generation/later_tokens_per_second",
     .meaning = "The tokens of all answers but their first, over the time after those first ones.",
     .of_process = later_tokens_per_second},
    {.key = "real_time_factor",
     .group = Group::audio,
     .quantity = Quantity::ratio,
     .name = "real-time factor",
     .export_name = "real_time_factor",
     .summary_key = "audio/real_time_factor",
     .meaning = "The time of all calls, over the length of their audio. Below 1, it keeps up with a speaker.",
     .of_process = real_time_factor},
    {.key = "audio_seconds_per_second",
     .group = Group::audio,
     .quantity = Quantity::ratio,
     .direction = Direction::more_is_better,
     .name = "seconds of audio per second",
     .short_name = "audio s/s",
     .export_name = "audio_seconds_per_second",
     .summary_key = "audio/seconds_per_second",
     .meaning = "How much audio it gets through in a second.",
     .of_process = [](const Case& result, std::size_t at) { return inverse_of(real_time_factor(result, at)); }},

    score_row("bleu", Quantity::points, "BLEU",
              "How many runs of words the answers share with the references, from 0 to 100."),
    score_row("chrf", Quantity::points, "chrF",
              "How many runs of characters they share with the references, from 0 to 100."),
    score_row("bleu_lowercase", Quantity::points, "case-insensitive BLEU",
              "How many runs of words the answers share with the references in lower case, from 0 to 100."),
    score_row("chrf_lowercase", Quantity::points, "case-insensitive chrF",
              "How many runs of characters they share with the references in lower case, from 0 to 100."),
    score_row("accuracy", Quantity::share, "accuracy", "How often the best label is the reference."),
    score_row("top_1", Quantity::share, "top-1", "How often the best answer is the reference."),
    score_row("top_3", Quantity::share, "top-3", "How often the reference is among the best three."),
    score_row("median_rank", Quantity::rank, "median rank",
              "The reference's usual place among all candidates; 1 is the best.", Direction::less_is_better),
    score_row("exact_match", Quantity::share, "exact match",
              "How often the answer is the reference, whatever their case and punctuation."),
    score_row("wer", Quantity::share, "word error rate",
              "The words to change, add or remove to get the references, as a share of theirs.",
              Direction::less_is_better),
    score_row("wer_normalized", Quantity::share, "word error rate, normalized",
              "The same, in lower case and without punctuation.", Direction::less_is_better),

    {.key = "inputs_per_second",
     .group = Group::throughput,
     .quantity = Quantity::input_rate,
     .direction = Direction::more_is_better,
     .name = "inputs per second",
     .short_name = "inputs/s",
     .sheet_name = "items per second",
     .summary_key = "calls/items_per_second",
     .meaning = "How many inputs it gets through in a second, over all timed calls. Use it to compare batch sizes.",
     .of_process = inputs_per_second,
     .of_case = inputs_per_second},

    {.key = "load",
     .group = Group::load,
     .name = "load",
     .export_name = "load",
     .summary_key = "load_ns",
     .meaning = "From a new process to a model that is ready for its first input.",
     .floor = kLoadFloorNs,
     .default_threshold = 0.15,
     .of_process = load_time},
    {.key = "first_answer",
     .group = Group::load,
     .name = "time to first answer",
     .short_name = "first answer",
     .export_name = "first_answer",
     .summary_key = "time_to_first_answer_ns",
     .meaning = "Load and the first inference. Use it to compare back ends, since some put off part of their loading "
                "until then.",
     .floor = kLoadFloorNs,
     .guarded_with = "load",
     .of_process = first_answer_time},

    {.key = "memory",
     .group = Group::memory,
     .quantity = Quantity::size,
     .name = "peak memory",
     .short_name = "memory",
     .export_name = "peak_rss",
     .summary_key = "peak_rss_bytes",
     .meaning = "The most main memory that the worker held, with its weights, its libraries and the processes that it "
                "started.",
     .floor = kMemoryFloorBytes,
     .default_threshold = 0.05,
     .of_process = stored<&record::Process::peak_rss_bytes>},
    {.key = "gpu_memory",
     .group = Group::memory,
     .quantity = Quantity::size,
     .name = "peak GPU memory",
     .export_name = "peak_device",
     .summary_key = "peak_device_bytes",
     .meaning = "The most that the model's tensors held on the GPU, without the driver's context.",
     .floor = kMemoryFloorBytes,
     .of_process = stored<&record::Process::peak_device_bytes>},

    stage_row<Stage::resolve>("stage/resolve", "stages_ns/resolve", "finding the model's files"),
    stage_row<Stage::startup>("stage/startup", "stages_ns/startup", "starting the process and loading its libraries"),
    stage_row<Stage::config>("stage/config", "stages_ns/config", "reading the configuration"),
    stage_row<Stage::tokenizer>("stage/tokenizer", "stages_ns/tokenizer", "building the tokenizer"),
    stage_row<Stage::checkpoint>("stage/checkpoint", "stages_ns/checkpoint", "getting the weights into memory"),
    stage_row<Stage::prepare>("stage/prepare", "stages_ns/prepare", "readying the model for its first input"),
    stage_row<Stage::first_inference>("stage/first_inference", "stages_ns/first_inference",
                                      "answering for the first time"),

    {.key = "mean",
     .group = Group::calls,
     .name = "mean of all calls",
     .short_name = "mean",
     .export_name = "mean",
     .summary_key = "calls/mean_ns",
     .meaning = "The arithmetic mean of all timed calls, which long inputs and slow calls pull up.",
     .floor = kCallFloorNs,
     .guarded_with = "latency",
     .of_process = [](const Case& result, std::size_t at) { return mean_of(call_latencies(result, at)); },
     .of_case = [](const Case& result) { return mean_of(call_latencies(result)); }},
    percentile_row<50>("p50", "p50 of all calls", "calls/p50_ns", 6,
                       "The time that half of all timed calls did not pass."),
    percentile_row<90>("p90", "p90 of all calls", "calls/p90_ns", 36,
                       "The time that 90% of all timed calls did not pass."),
    percentile_row<95>("p95", "p95 of all calls", "calls/p95_ns", 72,
                       "The time that 95% of all timed calls did not pass.", "latency"),
    percentile_row<99>("p99", "p99 of all calls", "calls/p99_ns", 368,
                       "The time that 99% of all timed calls did not pass."),
    {.key = "cpu_time",
     .group = Group::calls,
     .name = "CPU time per call",
     .export_name = "cpu_time",
     .summary_key = "calls/cpu_time_ns",
     .meaning = "The processor time that all of the worker's threads use for one call, on average. Threads that spin "
                "while they wait count too.",
     .floor = kCallFloorNs,
     .of_process = [](const Case& result, std::size_t at) -> std::optional<double> {
       const auto& total = result.processes[at].cpu_time;
       const auto calls = timed_calls(result, at);
       return total && calls > 0 ? std::optional(in_ns(*total) / static_cast<double>(calls)) : std::nullopt;
     }},
    {.key = "overhead",
     .group = Group::calls,
     .name = "HTTP and queueing",
     .export_name = "overhead",
     .summary_key = "calls/overhead_ns",
     .meaning = "Of a call to a server, what lies outside the time that the server itself gives for its model.",
     .floor = kCallFloorNs,
     .of_process = [](const Case& result, std::size_t at) { return generation_time(result, at, protocol::kOverhead); }},
    {.key = "first_call",
     .group = Group::calls,
     .name = "first call of an input",
     .export_name = "first_call",
     .summary_key = "calls/first_call_ns",
     .meaning =
         "The latency when a process meets an input for the first time, its very first call aside. It is far above "
         "the usual latency where answers are cached.",
     .floor = kCallFloorNs,
     .of_process = first_call_latency},
});

/// A key that the table lacks doesn't compile.
constexpr const Metric& row_with(std::string_view key) {
  return kTable.at(static_cast<std::size_t>(std::ranges::find(kTable, key, &Metric::key) - kTable.begin()));
}

}  // namespace

std::span<const Metric> table() { return kTable; }

constinit const Metric& kLatency = row_with("latency");
constinit const Metric& kThroughput = row_with("inputs_per_second");
constinit const Metric& kLoad = row_with("load");
constinit const Metric& kFirstAnswer = row_with("first_answer");
constinit const Metric& kMemory = row_with("memory");
constinit const Metric& kGpuMemory = row_with("gpu_memory");
constinit const Metric& kOutputTokens = row_with("output_tokens");
constinit const Metric& kFirstCall = row_with("first_call");
constinit const Metric& kP50 = row_with("p50");

}  // namespace wisdom::metrics
