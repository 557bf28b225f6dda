#pragma once

#include "wisdom/analysis/analyzed_run.hpp"

/// How ok cases of one run stand against each other.
namespace wisdom::analysis {

/// How many times shorter its time is than the reference's, with a 95% interval. Both must have it.
[[nodiscard]] stats::Estimate speed_up(const AnalyzedCase& result, const AnalyzedCase& reference,
                                       const metrics::Metric& metric = metrics::kLatency);

/// Whether its figure is better by more than chance gives, and by enough to matter. Both must have it.
[[nodiscard]] bool clearly_beats(const AnalyzedCase& one, const AnalyzedCase& other, const metrics::Metric& metric);

}  // namespace wisdom::analysis
