#pragma once

#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/analysis/trend.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// In plain sentences: the time to the first answer and what takes most of it, the time for a sentence, how far to
/// trust both, and what failed.
[[nodiscard]] std::vector<Paragraph> key_points(const analysis::AnalyzedCase& entry);
[[nodiscard]] std::vector<Paragraph> key_points(const analysis::AnalyzedRun& analyzed);

/// What the runs span, and how the latest stands against the one before.
[[nodiscard]] std::vector<Paragraph> key_points(const analysis::Trend& trend);

/// "2 regressions, 5 passes"
[[nodiscard]] std::string count_verdicts(std::span<const compare::Verdict> verdicts);

/// The times of the first and of a later token. Empty unless the case is ok and generates.
[[nodiscard]] std::string tokens_sentence(const analysis::AnalyzedCase& entry);

}  // namespace wisdom::report
