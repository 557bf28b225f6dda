#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "wisdom/record/run.hpp"
#include "wisdom/stats/estimate.hpp"

/// One value for each process, since the process is the sample. Times are in nanoseconds.
/// A process that lacks the figure is left out.
namespace wisdom::record {

[[nodiscard]] stats::Values stage_times(const Case& result, protocol::Stage stage);
/// The stages up to `prepare`.
[[nodiscard]] stats::Values load_times(const Case& result);
[[nodiscard]] stats::Values first_answer_times(const Case& result);
/// The geometric mean of the sentences' medians.
[[nodiscard]] stats::Values sentence_latencies(const Case& result);
/// For one of `kGenerationNames`, likewise over the sentences that have it.
[[nodiscard]] stats::Values generation_times(const Case& result, std::string_view name);
/// The time of a pass over all the tokens that it generates: the inverse of tokens per second.
[[nodiscard]] stats::Values mean_token_times(const Case& result);
[[nodiscard]] stats::Values peak_memory(const Case& result);
[[nodiscard]] stats::Values peak_device_memory(const Case& result);
[[nodiscard]] Steps<stats::Values> step_times(const Case& result);
[[nodiscard]] stats::Values probe_times(const Case& result);
[[nodiscard]] stats::Values unstaged_times(const Case& result);
/// The sentence's medians.
[[nodiscard]] stats::Values latencies(const Sentence& sentence);

[[nodiscard]] stats::Values in_ns(std::span<const Duration> times);

}  // namespace wisdom::record
