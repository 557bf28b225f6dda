#include "wisdom/metrics/samples.hpp"

#include <algorithm>

#include "extractors.hpp"

namespace wisdom::metrics {
namespace {

using record::Case;

/// Each member of a batch holds the samples of the whole batch, so its first stands for it.
void for_each_batch(const Case& result, const auto& visit) {
  const auto batch = static_cast<std::size_t>(result.settings.batch);
  for (std::size_t first = 0; first < result.sentences.size(); first += batch) visit(result.sentences[first].samples);
}

}  // namespace

stats::Values in_ns(std::span<const Duration> times) {
  stats::Values values(times.size());
  std::ranges::transform(times, values.begin(), [](Duration time) { return in_ns(time); });
  return values;
}

stats::Values each_process(const Case& result, std::optional<double> (*value_of)(const Case&, std::size_t process)) {
  stats::Values values;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    if (const auto value = value_of(result, process)) values.push_back(*value);
  }
  return values;
}

record::Steps<stats::Values> step_times(const Case& result) {
  record::Steps<stats::Values> times;
  for (const auto& process : result.processes) {
    for (const auto& [stage, steps] : process.steps) {
      for (const auto& [name, time] : steps) times[stage][name].push_back(in_ns(time));
    }
  }
  return times;
}

stats::Values probe_times(const Case& result) { return each_process(result, stored<&record::Process::probe>); }

stats::Values unstaged_times(const Case& result) { return each_process(result, stored<&record::Process::unstaged>); }

stats::Values latencies(const record::Sentence& sentence) {
  stats::Values medians;
  for (const auto& samples : sentence.samples) {
    if (!samples.empty()) medians.push_back(stats::median(in_ns(samples)));
  }
  return medians;
}

stats::Values call_latencies(const Case& result) {
  stats::Values times(timed_calls(result));
  auto next = times.begin();
  for_each_batch(result, [&](const auto& by_process) {
    for (const auto& samples : std::span(by_process).first(result.processes.size())) {
      for (const auto time : samples) *next++ = in_ns(time);
    }
  });
  return times;
}

stats::Values call_latencies(const Case& result, std::size_t process) {
  stats::Values times;
  for_each_batch(result, [&](const auto& by_process) {
    for (const auto time : by_process[process]) times.push_back(in_ns(time));
  });
  return times;
}

std::size_t timed_calls(const Case& result) {
  std::size_t calls = 0;
  for (std::size_t process = 0; process < result.processes.size(); ++process) calls += timed_calls(result, process);
  return calls;
}

std::size_t timed_calls(const Case& result, std::size_t process) {
  std::size_t calls = 0;
  for_each_batch(result, [&](const auto& by_process) { calls += by_process[process].size(); });
  return calls;
}

bool memory_taken_differently(const Case& one, const Case& other) {
  const auto counted = [](const Case& side) {
    return std::ranges::any_of(side.processes,
                               [](const auto& process) { return process.descendants_bytes.has_value(); });
  };
  const auto has_tree = [](const Case& side) {
    return 2 * std::ranges::count_if(side.processes,
                                     [](const auto& process) { return process.descendants_bytes > 0U; }) >=
           std::ssize(side.processes);
  };
  return (has_tree(one) && !counted(other)) || (has_tree(other) && !counted(one));
}

std::size_t calls_in_pass(const Case& result) {
  const auto batch = static_cast<std::size_t>(result.settings.batch);
  return (result.sentences.size() + batch - 1) / batch;
}

}  // namespace wisdom::metrics
