#include "extractors.hpp"

#include <numeric>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {

using protocol::Stage;
using record::Case;

std::optional<double> stage_sum(const Case& result, std::size_t process, Stage first, Stage last) {
  std::optional<Duration> sum;
  for (const auto& [stage, time] : result.processes[process].stages) {
    if (stage >= first && stage <= last) sum = sum.value_or(Duration()) + time;
  }
  return sum ? std::optional(in_ns(*sum)) : std::nullopt;
}

std::optional<double> load_time(const Case& result, std::size_t process) {
  return stage_sum(result, process, Stage::resolve, Stage::prepare);
}

std::optional<double> first_answer_time(const Case& result, std::size_t process) {
  return stage_sum(result, process, Stage::resolve, Stage::first_inference);
}

std::optional<double> sentence_latency(const Case& result, std::size_t process) {
  stats::Values medians;
  for (const auto& sentence : result.sentences) {
    const auto& samples = sentence.samples[process];
    // A process that was cut short in its first pass saw only some sentences, so its mean is another figure.
    if (samples.empty()) return std::nullopt;
    medians.push_back(stats::median(in_ns(samples)));
  }
  return medians.empty() ? std::nullopt : std::optional(stats::geometric_mean(medians));
}

std::optional<double> first_call_latency(const Case& result, std::size_t process) {
  stats::Values times;
  for (const auto& sentence : result.sentences) {
    if (process < sentence.first_calls.size()) times.push_back(in_ns(sentence.first_calls[process]));
  }
  return times.empty() ? std::nullopt : std::optional(stats::geometric_mean(times));
}

std::optional<double> generation_time(const Case& result, std::size_t process, std::string_view name) {
  const std::string key(name);
  stats::Values medians;
  for (const auto& sentence : result.sentences) {
    const auto found = sentence.generation.find(key);
    // With a process missing, there is no telling which median is whose.
    if (found != sentence.generation.end() && found->second.size() == result.processes.size())
      medians.push_back(in_ns(found->second[process]));
  }
  return medians.empty() ? std::nullopt : std::optional(stats::geometric_mean(medians));
}

std::optional<double> mean_token_time(const Case& result, std::size_t process) {
  const auto& sentences = result.sentences;
  const auto batch = static_cast<std::size_t>(result.settings.batch);
  const auto calls = calls_in_pass(result);
  double tokens = 0;
  // What fills a short last batch takes its time, so its tokens count.
  for (std::size_t member = 0; member < calls * batch; ++member) {
    const auto& count = sentences[member % sentences.size()].answer.output_tokens;
    if (!count) return std::nullopt;
    tokens += *count;
  }
  if (tokens <= 0 || sentences.back().samples[process].empty() || sentences.front().samples[process].empty())
    return std::nullopt;
  double pass = 0;
  for (std::size_t call = 0; call < calls; ++call) {
    const auto& samples = sentences[call * batch].samples[process];
    if (!samples.empty()) pass += stats::median(in_ns(samples));
  }
  // The latencies of calls that overlap add up to more time than passed.
  if (const auto& elapsed = result.processes[process].elapsed; elapsed > Duration())
    pass = in_ns(*elapsed) * static_cast<double>(calls) / static_cast<double>(timed_calls(result, process));
  return pass / tokens;
}

std::optional<double> tokens_per_second(const Case& result, std::size_t process) {
  const auto time = mean_token_time(result, process);
  return time ? std::optional(1e9 / *time) : std::nullopt;
}

std::optional<double> mean_output_tokens(const Case& result) {
  stats::Values lengths;
  for (const auto& sentence : result.sentences) {
    if (!sentence.answer.output_tokens) return std::nullopt;
    lengths.push_back(*sentence.answer.output_tokens);
  }
  return mean_of(lengths);
}

std::optional<double> inputs_per_second(const Case& result) {
  const auto times = call_latencies(result);
  if (times.empty()) return std::nullopt;
  // The latencies of calls that overlap add up to more time than passed.
  double elapsed = 0;
  for (const auto& process : result.processes) elapsed += in_ns(process.elapsed.value_or(Duration()));
  const double ns_per_call = elapsed > 0 ? elapsed / static_cast<double>(times.size()) : *mean_of(times);
  return result.settings.batch / (ns_per_call / 1e9);
}

std::optional<double> mean_of(std::span<const double> values) {
  if (values.empty()) return std::nullopt;
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace wisdom::metrics
