#pragma once

#include <string>
#include <vector>

#include "wisdom/record/summary.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// A page's lead names it.
enum class LargestStage { unnamed, named_already };

/// At most three sentences, the most useful first. Each rests on a figure that is taken in every process, and is said
/// only if it holds over that figure's whole 95% interval; so too few processes give none.
[[nodiscard]] std::vector<std::string> findings(const record::Case& result, const record::Summary& summary,
                                                LargestStage largest);

[[nodiscard]] Document findings_view(const record::Case& result);

}  // namespace wisdom::report
