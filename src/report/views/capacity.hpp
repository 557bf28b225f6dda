#pragma once

#include <string>
#include <utility>
#include <vector>

#include "page.hpp"
#include "wisdom/analysis/capacity.hpp"
#include "workbook.hpp"

/// What the terminal, the page and the workbook of a capacity test share.
namespace wisdom::report {

/// The model, its engine, the batching and the objective.
[[nodiscard]] std::vector<std::string> headline_parts(const analysis::AnalyzedCapacity& analyzed);
/// What each split held and how sure that is, which is best, and then the notes and warnings.
[[nodiscard]] std::vector<Paragraph> conclusions(const analysis::AnalyzedCapacity& analyzed);
/// "probably held"
[[nodiscard]] std::string finding_text(const metrics::TrialSummary& trial);

/// For a reader, with the columns that fit a screen.
[[nodiscard]] Table brief_trials(const analysis::AnalyzedCapacityCase& one);
[[nodiscard]] Table brief_splits(const analysis::AnalyzedCapacity& analyzed);

/// With all columns.
[[nodiscard]] Table trials_table(const analysis::AnalyzedCapacity& analyzed);

/// The words of those tables, and what they mean.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> capacity_terms(const record::Case& result);

[[nodiscard]] Page page_of(const analysis::AnalyzedCapacity& analyzed);
[[nodiscard]] Workbook workbook_of(const analysis::AnalyzedCapacity& analyzed);
[[nodiscard]] Document document_of(const analysis::AnalyzedCapacity& analyzed);

}  // namespace wisdom::report
