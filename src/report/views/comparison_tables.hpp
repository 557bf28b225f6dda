#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/analysis/case_names.hpp"
#include "wisdom/compare/comparison.hpp"
#include "wisdom/report/table.hpp"

/// What a comparison's terminal view and its pages share.
namespace wisdom::report {

inline constexpr const char* kWhatAChangeIs =
    "Each change is the typical one between a base and a new process, not that between the medians.";

/// Of a whole line, so a pass stays plain.
[[nodiscard]] Tone tone_of(compare::Verdict verdict);

/// Its name, marked if the model is generated.
[[nodiscard]] std::string title_of(const compare::CaseComparison& comparison, const analysis::CaseNames& names);

/// The weightiest reason, or for a plain pass its first three changes; then the scores that moved.
[[nodiscard]] std::string gist(const compare::CaseComparison& comparison);

/// A sentence on the smallest slowdown of each figure that would have been a regression. Empty if none was tested.
[[nodiscard]] std::string what_it_would_catch(const compare::CaseComparison& comparison);

/// A row for each case: its name, its verdict, the smallest slowdown that it would catch, and why.
[[nodiscard]] Table verdict_table(std::span<const compare::CaseComparison> cases, const analysis::CaseNames& names);

/// The commits, the times and the machines of both sides, each once where they are the same.
[[nodiscard]] std::string provenance_line(const compare::Comparison& comparison);

/// Those of the runs and of the first `most` cases. One that all cases share is said once.
[[nodiscard]] std::vector<std::string> warning_lines(const compare::Comparison& comparison, std::size_t most);

/// A sentence on the leading cause of each figure that has one.
[[nodiscard]] std::vector<std::string> cause_lines(const compare::CaseComparison& comparison);
[[nodiscard]] Table cause_table(const compare::CaseComparison& comparison);

/// The time of each stage or input before and after.
[[nodiscard]] Table step_table(const std::string& title, const std::vector<compare::Medians>& steps);

}  // namespace wisdom::report
