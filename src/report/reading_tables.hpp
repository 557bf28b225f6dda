#pragma once

#include <string>
#include <vector>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/record/summary.hpp"
#include "wisdom/report/document.hpp"

/// The figures of generation and the scores, each time beside the latency. A table without any has no rows.
namespace wisdom::report {

[[nodiscard]] Table reading_table(const record::Summary& summary);

struct NamedSummary {
  std::string name;
  record::Summary summary;
};

/// A row for each case that has any.
[[nodiscard]] Table reading_table(const std::vector<NamedSummary>& cases);

[[nodiscard]] Table contrast_table(const compare::CaseComparison& comparison);

/// To end a verdict with: "; BLEU 31.20 → 29.85", or nothing if no score moved.
[[nodiscard]] std::string changed_scores(const compare::CaseComparison& comparison);

}  // namespace wisdom::report
