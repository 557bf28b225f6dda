#pragma once

#include "page.hpp"
#include "wisdom/analysis/alternatives.hpp"
#include "wisdom/analysis/figures.hpp"
#include "wisdom/analysis/trend.hpp"

/// The pages, and the parts of which they are made. Each `add_…` adds nothing where it has nothing to show.
namespace wisdom::report {

[[nodiscard]] Page page_of(const analysis::AnalyzedRun& analyzed);
[[nodiscard]] Page page_of(const analysis::Trend& trend);
[[nodiscard]] Page page_of(const compare::Comparison& comparison);

/// All about one case but its key points.
void add_case_details(Blocks& blocks, const analysis::AnalyzedCase& entry, std::size_t most_inputs);

/// The charts of an ok case.
void add_waterfall(Blocks& blocks, const analysis::AnalyzedCase& entry);
void add_processes(Blocks& blocks, const analysis::AnalyzedCase& entry);
void add_latency_plots(Blocks& blocks, const analysis::AnalyzedCase& entry);

/// What `--profile` found.
void add_profile(Blocks& blocks, const analysis::AnalyzedCase& entry);

/// Each change with its interval against its threshold, and what explains it.
void add_changes(Blocks& blocks, const compare::CaseComparison& comparison);

void add_matrix(Blocks& blocks, const analysis::AnalyzedRun& analyzed);
void add_failures(Blocks& blocks, const analysis::AnalyzedRun& analyzed);
void add_verdicts(Blocks& blocks, const analysis::AnalyzedRun& analyzed);
void add_sweeps(Blocks& blocks, const analysis::AnalyzedRun& analyzed);
void add_alternatives(Blocks& blocks, const analysis::AnalyzedRun& analyzed,
                      const std::vector<analysis::Alternative>& alternatives);

}  // namespace wisdom::report
