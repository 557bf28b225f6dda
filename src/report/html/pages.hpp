#pragma once

#include "html/page.hpp"
#include "measures.hpp"
#include "trend.hpp"

/// The pages, and the parts of which they are made. Each `add_…` adds nothing where it has nothing to show.
namespace wisdom::report {

[[nodiscard]] Page page_of(const Survey& survey);
[[nodiscard]] Page page_of(const Trend& trend);

/// So many of a model's cases have a part of their own on its page.
inline constexpr std::size_t kMostFolds = 60;

/// To the part of its model's page that shows a case. It is empty if that is this page, and it has no such part.
[[nodiscard]] std::string link_to(const Entry& entry);

/// A figure with any change, or the status and cause of a case that isn't ok.
[[nodiscard]] Cell figure_cell(const Entry& entry, const Measure& measure);

/// All about one case but its lead.
void add_case(Blocks& blocks, const Entry& entry, std::size_t most_sentences);

/// The charts of an ok case.
void add_waterfall(Blocks& blocks, const Entry& entry);
void add_processes(Blocks& blocks, const Entry& entry);
void add_latency_plots(Blocks& blocks, const Entry& entry);

/// What `--profile` found.
void add_profile(Blocks& blocks, const Entry& entry);

/// Each change with its interval against its threshold, and what explains it.
void add_changes(Blocks& blocks, const compare::CaseComparison& comparison);

void add_matrix(Blocks& blocks, const Survey& survey);
void add_sweeps(Blocks& blocks, const Survey& survey);
void add_alternatives(Blocks& blocks, const Survey& survey);

}  // namespace wisdom::report
