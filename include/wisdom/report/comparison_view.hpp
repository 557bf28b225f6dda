#pragma once

#include "wisdom/compare/comparison.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// The first three changes and the scores that moved: "latency +1.2%, load −3.0%, memory +0.1%; BLEU 31.20 → 29.85".
[[nodiscard]] std::string changes_text(const compare::CaseComparison& comparison);

/// The verdict in a line, then the figures and what explains them for at most `most_cases`, the worst first.
[[nodiscard]] Document comparison_view(const compare::Comparison& comparison, std::size_t most_cases);

/// The same as one HTML file, with each change drawn against its threshold.
[[nodiscard]] std::string comparison_page(const compare::Comparison& comparison);

/// A test for each case: a regression fails, one that isn't comparable or ok is an error, and an inconclusive one is
/// skipped, or fails if `strict`.
[[nodiscard]] std::string to_junit(const compare::Comparison& comparison, bool strict);

}  // namespace wisdom::report
