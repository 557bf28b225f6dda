#pragma once

#include <string>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/record/run.hpp"

/// A run in the forms that other tools read. In none of them does a case that isn't ok have a figure.
namespace wisdom::report {

/// Google Benchmark's JSON: for each figure a row for each process, and one for their median. A figure of all
/// calls together has a single row.
[[nodiscard]] std::string to_gbench(const record::Run& run);
/// The medians alone, for tools that take a name to have one row.
[[nodiscard]] std::string to_gbench_medians(const record::Run& run);

/// A row for each value of each process.
[[nodiscard]] std::string to_csv(const record::Run& run);

/// A comparison as JUnit's XML. A test for each case: a regression fails, one that isn't comparable or ok is an error,
/// and an inconclusive one is skipped, or fails if `strict`.
[[nodiscard]] std::string to_junit(const compare::Comparison& comparison, bool strict);

}  // namespace wisdom::report
