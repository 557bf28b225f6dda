#pragma once

#include <string>
#include <vector>

#include "wisdom/metrics/summary.hpp"

namespace wisdom::analysis {

/// A page's key points name it.
enum class LargestStage { unnamed, named_already };

/// At most three sentences, the most useful first. Each rests on a figure that is taken in every process, and is said
/// only if it holds over that figure's whole 95% interval; so too few processes give none.
[[nodiscard]] std::vector<std::string> findings(const record::Case& result, const metrics::Summary& summary,
                                                LargestStage largest);

}  // namespace wisdom::analysis
