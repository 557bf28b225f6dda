#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "wisdom/analysis/analyzed_run.hpp"

/// Which figures the cases of a run are ranked by, and how each moved since the baseline.
namespace wisdom::analysis {

using metrics::Group;
using metrics::kFirstAnswer;
using metrics::kGpuMemory;
using metrics::kLatency;
using metrics::kLoad;
using metrics::kMemory;
using metrics::kThroughput;
using metrics::Metric;
using metrics::Metrics;

/// Those that every case has, and each figure of generation, score and GPU memory that one of the entries has.
[[nodiscard]] Metrics metrics_of(std::span<const AnalyzedCase* const> entries);
[[nodiscard]] Metrics metrics_of(const AnalyzedRun& analyzed);

/// A figure against the baseline's.
struct BaselineChange {
  std::optional<double> share;  ///< 0.1 is 10% more.
  std::optional<compare::Verdict> verdict;
  std::string_view reason;  ///< Why there is no verdict.
};

/// For an ok case that has the figure, in a run with a baseline.
[[nodiscard]] BaselineChange baseline_change(const AnalyzedCase& entry, const Metric& metric);

/// "starting the process and loading its libraries"
[[nodiscard]] std::string_view meaning_of(protocol::Stage stage);
/// The same, or what it means for a server.
[[nodiscard]] std::string_view meaning_of(protocol::Stage stage, const record::Case& result);

/// "sentence", or "input" for a model that takes tensors.
[[nodiscard]] std::string_view input_noun(const record::Case& result);
/// One word for the inputs of all these.
[[nodiscard]] std::string_view input_noun(std::span<const record::Case> cases);

/// The metric's name, in which the latency is of what these cases take: "image latency".
[[nodiscard]] std::string name_for(const Metric& metric, std::span<const record::Case> cases);

/// "preprocess" for the `tokenize` of images and audio.
[[nodiscard]] std::string part_name(std::string_view part, const record::Case& result);

inline constexpr std::string_view kIntervalMeaning =
    "Each figure is the median over fresh processes. Its 95% interval says where that median would lie with many more "
    "of them, on the machine as it was then.";

}  // namespace wisdom::analysis
