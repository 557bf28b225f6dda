#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/metrics/summary.hpp"

namespace wisdom::analysis {

/// A case, with all that is computed about it.
struct AnalyzedCase {
  const record::Case* result = nullptr;
  metrics::Summary summary;
  std::optional<compare::CaseComparison> comparison;  ///< With the baseline.
  std::optional<metrics::Summary> before;             ///< Of the baseline's case, if it is ok.
  std::string folder;                                 ///< Its model's under `models/`, if the run has several.
  std::size_t place = 0;                              ///< Among its model's cases, from 0.
  std::string name;                                   ///< By what sets it apart from the others.
  stats::Values latencies;                            ///< Of each process. Rankings ask for them many times.

  /// Empty for a case that isn't ok, whatever samples it holds.
  [[nodiscard]] std::optional<stats::Estimate> figure(const metrics::Metric& metric) const {
    return result->failure ? std::nullopt : summary.of(metric);
  }
};

/// A run, or one model's part of it, with all that is computed about its cases.
struct AnalyzedRun {
  const record::Run* run = nullptr;
  std::vector<AnalyzedCase> entries;          ///< In the order of the run's cases.
  std::optional<std::string> baseline;        ///< Its name, for a reader.
  std::vector<compare::CaseComparison> gone;  ///< The baseline's cases that the run lacks.
  std::vector<std::string> comparison_notes;
  std::size_t whole_cases = 0;    ///< Of the whole run, where this is one model's part of it.
  std::size_t whole_samples = 0;  ///< Likewise, of its ok cases.

  [[nodiscard]] const AnalyzedCase& entry_of(const record::Case* result) const {
    return entries[static_cast<std::size_t>(result - run->cases.data())];
  }
  [[nodiscard]] bool is_part() const { return whole_cases > entries.size(); }
};

[[nodiscard]] AnalyzedRun analyze(const record::Run& run, const record::Run* baseline);

/// For `part`, which holds copies of these cases of the whole run.
[[nodiscard]] AnalyzedRun part_of(const AnalyzedRun& whole, std::span<const record::Case* const> cases,
                                  const record::Run& part);

}  // namespace wisdom::analysis
