#include "wisdom/record/figures.hpp"

namespace wisdom::record {
namespace {

using protocol::Stage;

double as_number(Duration time) { return static_cast<double>(time.count()); }
double as_number(std::uint64_t bytes) { return static_cast<double>(bytes); }

stats::Values each_process(const Case& result, const auto& figure) {
  stats::Values values;
  for (const auto& process : result.processes) {
    if (const auto value = std::invoke(figure, process)) values.push_back(as_number(*value));
  }
  return values;
}

stats::Values sum_of_stages(const Case& result, Stage first, Stage last) {
  return each_process(result, [&](const Process& process) {
    std::optional<Duration> sum;
    for (const auto& [stage, time] : process.stages) {
      if (stage >= first && stage <= last) sum = sum.value_or(Duration()) + time;
    }
    return sum;
  });
}

}  // namespace

stats::Values stage_times(const Case& result, Stage stage) { return sum_of_stages(result, stage, stage); }

stats::Values load_times(const Case& result) { return sum_of_stages(result, Stage::resolve, Stage::prepare); }

stats::Values first_answer_times(const Case& result) {
  return sum_of_stages(result, Stage::resolve, Stage::first_inference);
}

stats::Values sentence_latencies(const Case& result) {
  stats::Values values;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    stats::Values medians;
    for (const auto& sentence : result.sentences) {
      if (const auto& samples = sentence.samples[process]; !samples.empty()) {
        medians.push_back(stats::median(in_ns(samples)));
      }
    }
    // A process that was cut short in its first pass saw only some sentences, so its mean is another figure.
    if (!medians.empty() && medians.size() == result.sentences.size()) values.push_back(stats::geometric_mean(medians));
  }
  return values;
}

stats::Values generation_times(const Case& result, std::string_view name) {
  std::vector<stats::Values> by_process(result.processes.size());
  for (const auto& sentence : result.sentences) {
    const auto found = sentence.generation.find(std::string(name));
    // With a process missing, there is no telling which median is whose.
    if (found == sentence.generation.end() || found->second.size() != by_process.size()) continue;
    for (std::size_t process = 0; const auto time : found->second) by_process[process++].push_back(as_number(time));
  }
  stats::Values values;
  for (const auto& medians : by_process) {
    if (!medians.empty()) values.push_back(stats::geometric_mean(medians));
  }
  return values;
}

stats::Values mean_token_times(const Case& result) {
  const auto& sentences = result.sentences;
  const auto batch = static_cast<std::size_t>(result.settings.batch);
  const auto calls = (sentences.size() + batch - 1) / batch;
  double tokens = 0;
  // What fills a short last batch takes its time, so its tokens count.
  for (std::size_t member = 0; member < calls * batch; ++member) {
    const auto& count = sentences[member % sentences.size()].answer.output_tokens;
    if (!count) return {};
    tokens += *count;
  }
  stats::Values values;
  for (std::size_t process = 0; tokens > 0 && process < result.processes.size(); ++process) {
    if (sentences.back().samples[process].empty() || sentences.front().samples[process].empty()) continue;
    double pass = 0;
    std::size_t timed = 0;
    for (std::size_t call = 0; call < calls; ++call) {
      const auto& samples = sentences[call * batch].samples[process];
      if (!samples.empty()) pass += stats::median(in_ns(samples));
      timed += samples.size();
    }
    // The latencies of calls that overlap add up to more time than passed.
    if (const auto& elapsed = result.processes[process].elapsed; elapsed > Duration())
      pass = as_number(*elapsed) * static_cast<double>(calls) / static_cast<double>(timed);
    values.push_back(pass / tokens);
  }
  return values;
}

stats::Values peak_memory(const Case& result) { return each_process(result, &Process::peak_rss_bytes); }

stats::Values peak_device_memory(const Case& result) { return each_process(result, &Process::peak_device_bytes); }

Steps<stats::Values> step_times(const Case& result) {
  Steps<stats::Values> times;
  for (const auto& process : result.processes) {
    for (const auto& [stage, steps] : process.steps) {
      for (const auto& [name, time] : steps) times[stage][name].push_back(as_number(time));
    }
  }
  return times;
}

stats::Values probe_times(const Case& result) { return each_process(result, &Process::probe); }

stats::Values unstaged_times(const Case& result) { return each_process(result, &Process::unstaged); }

stats::Values latencies(const Sentence& sentence) {
  stats::Values medians;
  for (const auto& samples : sentence.samples) {
    if (!samples.empty()) medians.push_back(stats::median(in_ns(samples)));
  }
  return medians;
}

stats::Values in_ns(std::span<const Duration> times) {
  stats::Values values;
  values.reserve(times.size());
  for (const auto time : times) values.push_back(as_number(time));
  return values;
}

}  // namespace wisdom::record
