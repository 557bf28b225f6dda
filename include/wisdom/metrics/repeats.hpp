#pragma once

#include <optional>

#include "wisdom/record/run.hpp"

/// Whether a process's later calls are like its earlier ones, as every figure assumes.
namespace wisdom::metrics {

/// Geometric means over the inputs, in nanoseconds.
struct FirstAndRepeated {
  double first = 0;
  double repeated = 0;
  bool outlives_process = false;  ///< Most processes found the answers ready, as with a cache on disk.
};

/// Empty unless, in some process, most inputs' first calls took over 20 times as long as their repeats.
/// One process is enough, since a cache on disk serves all that follow it.
[[nodiscard]] std::optional<FirstAndRepeated> cached_answers(const record::Case& result);

/// How much slower the last third of the timed passes was than the first, as a share, if clearly so in most processes.
[[nodiscard]] std::optional<double> latency_climb(const record::Case& result);

/// The times to the first token, where a server gives it much sooner for a prompt that it has met. A prompt cache
/// leaves the later tokens as they are, so whole calls may not show it.
[[nodiscard]] std::optional<FirstAndRepeated> cached_prompts(const record::Case& result);

}  // namespace wisdom::metrics
