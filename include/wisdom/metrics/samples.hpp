#pragma once

#include <optional>
#include <span>

#include "wisdom/record/run.hpp"
#include "wisdom/stats/estimate.hpp"

/// A case's times as plain numbers of nanoseconds, for what needs more than a metric's figure.
namespace wisdom::metrics {

[[nodiscard]] inline double in_ns(Duration time) { return static_cast<double>(time.count()); }
[[nodiscard]] stats::Values in_ns(std::span<const Duration> times);

/// Leaves out a process that lacks the value.
[[nodiscard]] stats::Values each_process(const record::Case& result,
                                         std::optional<double> (*value_of)(const record::Case&, std::size_t process));

/// One value for each process that has it.
[[nodiscard]] record::Steps<stats::Values> step_times(const record::Case& result);
[[nodiscard]] stats::Values probe_times(const record::Case& result);
[[nodiscard]] stats::Values unstaged_times(const record::Case& result);
/// The sentence's median in each process.
[[nodiscard]] stats::Values latencies(const record::Sentence& sentence);

/// The latency of each timed call of the model, so that a batch counts once.
[[nodiscard]] stats::Values call_latencies(const record::Case& result);
[[nodiscard]] stats::Values call_latencies(const record::Case& result, std::size_t process);
[[nodiscard]] std::size_t timed_calls(const record::Case& result);
[[nodiscard]] std::size_t timed_calls(const record::Case& result, std::size_t process);
[[nodiscard]] std::size_t calls_in_pass(const record::Case& result);

/// Whether one side's memory includes other processes, where the other's record never counted those.
[[nodiscard]] bool memory_taken_differently(const record::Case& one, const record::Case& other);

}  // namespace wisdom::metrics
