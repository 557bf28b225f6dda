#pragma once

#include "survey.hpp"

namespace wisdom::report {

/// In plain sentences: the time to the first answer and what takes most of it, the time for a sentence, how far to
/// trust both, and what failed.
[[nodiscard]] std::vector<Paragraph> lead(const Entry& entry);
[[nodiscard]] std::vector<Paragraph> lead(const Survey& survey);

/// "2 regressions, 5 passes"
[[nodiscard]] std::string count_verdicts(std::span<const compare::Verdict> verdicts);

}  // namespace wisdom::report
