#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "wisdom/metrics/summary.hpp"

namespace wisdom::analysis {

/// Python is sampled every 4 ms, so less than a few samples is chance.
inline constexpr Duration kShortestSampled = std::chrono::milliseconds(10);

/// In their order, each with its name as it is shown.
[[nodiscard]] std::vector<std::pair<std::string, const record::Phase*>> stages_of(const record::Profile& profile);

/// Of all stages to the first answer.
[[nodiscard]] double total_ns(const record::Profile& profile);

/// A self time, with the stage that it is a part of.
struct StageTime {
  std::string stage;
  Duration stage_time{};
  record::SelfTime entry;
};

/// One list of each stage, merged, the longest first.
[[nodiscard]] std::vector<StageTime> heaviest_of_load(const record::Profile& profile,
                                                      record::SelfTimes record::Phase::* list);

/// How many times as long the profiled process took as the timed ones.
struct ProfilingOverhead {
  std::optional<double> first_answer, call;
};

[[nodiscard]] ProfilingOverhead profiling_overhead(const record::Profile& profile, const metrics::Summary& summary);

}  // namespace wisdom::analysis
