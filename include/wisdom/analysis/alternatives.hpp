#pragma once

#include <string>
#include <vector>

#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/quality/agreement.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::analysis {

/// An ok case, beside one that ran the same model and workload on another back end or in fp32.
struct Alternative {
  const record::Case* result = nullptr;
  const record::Case* reference = nullptr;  ///< The same back end's fp32 case if there is one, else the first in fp32.
  std::optional<stats::Estimate> speed_up;  ///< Of sentence latency. Empty if they ran on different hardware.
  quality::Agreement agreement;
};

[[nodiscard]] std::vector<Alternative> find_alternatives(const AnalyzedRun& analyzed);

/// "least cosine 0.999999", "same top answer for 92%". Empty if they were not compared.
[[nodiscard]] std::string measure_text(const quality::Agreement& agreement);

/// "agree (least cosine 0.999999)", "differ (same top answer for 92%)", "not compared"
[[nodiscard]] std::string describe(const quality::Agreement& agreement);

}  // namespace wisdom::analysis
