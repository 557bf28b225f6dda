#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/record/summary.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// A case, with all that is computed about it.
struct Entry {
  const record::Case* result = nullptr;
  record::Summary summary;
  std::optional<compare::CaseComparison> comparison;  ///< With the baseline.
  std::optional<record::Summary> before;              ///< Of the baseline's case, if it is ok.
  std::string page;                                   ///< Its model's, if that is another file.
  std::size_t place = 0;                              ///< Among its model's cases, from 0.
};

/// What the reports of one folder show.
struct Survey {
  const record::Run* run = nullptr;
  std::vector<Entry> entries;                 ///< In the order of the run's cases.
  std::optional<std::string> baseline;        ///< Its name, for a reader.
  std::vector<compare::CaseComparison> gone;  ///< The baseline's cases that the run lacks.
  std::vector<std::string> comparison_notes;
  std::size_t whole_cases = 0;    ///< Of the whole run, where this is one model's part of it.
  std::size_t whole_samples = 0;  ///< Likewise, of its ok cases.

  [[nodiscard]] const Entry& entry_of(const record::Case* result) const {
    return entries[static_cast<std::size_t>(result - run->cases.data())];
  }
  [[nodiscard]] bool is_part() const { return whole_cases > entries.size(); }
};

[[nodiscard]] Survey survey_run(const record::Run& run, const record::Run* baseline);

/// For `part`, which holds copies of these cases of the whole run.
[[nodiscard]] Survey survey_part(const Survey& whole, std::span<const record::Case* const> cases,
                                 const record::Run& part);

/// "2026-01-31 10:15 UTC (commit 1a2b3c4)"
[[nodiscard]] std::string run_name(const record::Origin& origin);

/// The id, marked if the model is generated.
[[nodiscard]] std::string case_name(const record::Case& result);
[[nodiscard]] std::string case_name(const compare::CaseComparison& comparison);

/// The first two lines of a failure's message, as one, of at most `most_columns`.
[[nodiscard]] std::string brief_cause(const record::Case& result, std::size_t most_columns);

/// The outcome, after a sign that tells a failure from an expected one and from a case that never ended.
[[nodiscard]] Paragraph marked_outcome(const record::Case& result);

/// The verdict, after its sign.
[[nodiscard]] Paragraph marked_verdict(compare::Verdict verdict);

/// "Example CPU, 2 cores". As for `compare`, machines that are alike in these are the same hardware.
[[nodiscard]] std::string hardware_name(const record::Machine& machine);

/// The back end, or the command of the user's own worker.
[[nodiscard]] std::string backend_name(const record::Case& result);

}  // namespace wisdom::report
