#pragma once

#include <string>

#include "wisdom/record/run.hpp"

/// A run in the forms that other tools read. In none of them does a case that isn't ok have a figure.
namespace wisdom::report {

/// Google Benchmark's JSON: for each figure a row for each process, and one for their median.
[[nodiscard]] std::string to_gbench(const record::Run& run);
/// The medians alone, for tools that take a name to have one row.
[[nodiscard]] std::string to_gbench_medians(const record::Run& run);

/// A row for each value of each process.
[[nodiscard]] std::string to_csv(const record::Run& run);

}  // namespace wisdom::report
