#pragma once

#include <string>
#include <vector>

#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/compare/comparison.hpp"
#include "wisdom/metrics/summary.hpp"
#include "wisdom/report/document.hpp"

/// The figures of generation and the scores, each time beside the latency. A table without any has no rows.
namespace wisdom::report {

[[nodiscard]] Table task_table(const analysis::AnalyzedCase& entry);

struct NamedSummary {
  std::string name;
  const metrics::Summary* summary = nullptr;
};

/// A row for each case that has any.
[[nodiscard]] Table task_table(const std::vector<NamedSummary>& cases, std::string_view noun);

[[nodiscard]] Table delta_table(const compare::CaseComparison& comparison);

/// To end a verdict with: "; BLEU 31.20 → 29.85", or nothing if no score moved.
[[nodiscard]] std::string changed_scores(const compare::CaseComparison& comparison);

}  // namespace wisdom::report
