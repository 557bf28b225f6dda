#include "extractors.hpp"

#include <numeric>

#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {

using protocol::Stage;
using record::Case;

namespace {

/// With those that fill a short last batch, since they take its time too.
std::vector<const record::Sentence*> members_of(const Case& result, std::size_t call) {
  std::vector<const record::Sentence*> members(static_cast<std::size_t>(result.settings.batch));
  for (auto at = call * members.size(); auto& member : members)
    member = &result.sentences[at++ % result.sentences.size()];
  return members;
}

std::optional<double> generation_ns(const Case& result, const record::Sentence& sentence, std::size_t process,
                                    const std::string& name) {
  const auto found = sentence.generation.find(name);
  // With a process missing, there is no telling which median is whose.
  if (found == sentence.generation.end() || found->second.size() != result.processes.size()) return std::nullopt;
  return in_ns(found->second[process]);
}

/// The time of a pass, over the sum of an amount that each of its answers has.
std::optional<double> pass_time_for_each(const Case& result, std::size_t process,
                                         std::optional<double> (*amount_of)(const protocol::Answer&)) {
  const auto calls = calls_in_pass(result);
  double amount = 0;
  double pass = 0;
  for (std::size_t call = 0; call < calls; ++call) {
    const auto members = members_of(result, call);
    for (const auto* member : members) {
      const auto own = amount_of(member->answer);
      if (!own || member->samples[process].empty()) return std::nullopt;
      amount += *own;
    }
    pass += stats::median(in_ns(members.front()->samples[process]));
  }
  if (amount <= 0) return std::nullopt;
  // The latencies of calls that overlap add up to more time than passed.
  if (const auto& elapsed = result.processes[process].elapsed; elapsed > Duration())
    pass = in_ns(*elapsed) * static_cast<double>(calls) / static_cast<double>(timed_calls(result, process));
  return pass / amount;
}

}  // namespace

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
    if (const auto time = generation_ns(result, sentence, process, key)) medians.push_back(*time);
  }
  return medians.empty() ? std::nullopt : std::optional(stats::geometric_mean(medians));
}

std::optional<double> longest_gap(const Case& result, std::size_t process) {
  std::optional<double> longest;
  for (const auto& sentence : result.sentences)
    longest = std::max(longest, generation_ns(result, sentence, process, "longest_gap"));
  return longest;
}

std::optional<double> mean_token_time(const Case& result, std::size_t process) {
  return pass_time_for_each(result, process,
                            [](const protocol::Answer& answer) { return std::optional<double>(answer.output_tokens); });
}

std::optional<double> real_time_factor(const Case& result, std::size_t process) {
  return pass_time_for_each(result, process, [](const protocol::Answer& answer) {
    return answer.audio ? std::optional(in_ns(*answer.audio)) : std::nullopt;
  });
}

std::optional<double> prompt_tokens_per_second(const Case& result, std::size_t process) {
  // What a cache serves isn't read.
  if (result.settings.prompt_cache) return std::nullopt;
  double tokens = 0;
  double ns = 0;
  for (std::size_t call = 0; call < calls_in_pass(result); ++call) {
    const auto members = members_of(result, call);
    const auto first_token = generation_ns(result, *members.front(), process, "first_token");
    if (!first_token || members.front()->answer.tokens() == 0) return std::nullopt;
    ns += *first_token;
    for (const auto* member : members)
      tokens += static_cast<double>(member->answer.tokens()) - member->answer.cached_tokens.value_or(0);
  }
  return ns > 0 && tokens > 0 ? std::optional(1e9 * tokens / ns) : std::nullopt;
}

std::optional<double> later_tokens_per_second(const Case& result, std::size_t process) {
  double tokens = 0;
  double ns = 0;
  for (std::size_t call = 0; call < calls_in_pass(result); ++call) {
    const auto members = members_of(result, call);
    const auto later = [](const record::Sentence* member) {
      return std::max(member->answer.output_tokens.value_or(1) - 1, 0);
    };
    // A batch takes as many steps as its longest answer.
    const auto* longest = std::ranges::max(members, {}, later);
    const auto step = generation_ns(result, *longest, process, "later_token");
    if (!step) continue;
    ns += *step * later(longest);
    for (const auto* member : members) tokens += later(member);
  }
  return ns > 0 ? std::optional(1e9 * tokens / ns) : std::nullopt;
}

std::optional<double> inverse_of(std::optional<double> value) {
  return value ? std::optional(1 / *value) : std::nullopt;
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

std::optional<double> inputs_per_second(const Case& result, std::size_t process) {
  const auto times = call_latencies(result, process);
  if (times.empty()) return std::nullopt;
  const auto& elapsed = result.processes[process].elapsed;
  return 1e9 * result.settings.batch /
         (elapsed ? in_ns(*elapsed) / static_cast<double>(times.size()) : *mean_of(times));
}

std::optional<double> mean_of(std::span<const double> values) {
  if (values.empty()) return std::nullopt;
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace wisdom::metrics
