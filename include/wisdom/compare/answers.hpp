#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/compare/comparison.hpp"
#include "wisdom/quality/agreement.hpp"

namespace wisdom::compare {

struct AnswersJudged {
  Verdict verdict = Verdict::pass;
  std::string reason;  ///< Unless they pass.
  std::vector<std::string> notes;
};

/// How many changed, and the first of them, which the agreement must have.
[[nodiscard]] std::string changed_answer(const quality::Agreement& agreement, const record::Case& result);

/// With `must_be_same`, any change is a regression, unless `min_agreement` says how much of one is allowed.
[[nodiscard]] AnswersJudged judge_answers(const record::Case& before, const record::Case& after, bool must_be_same,
                                          std::optional<double> min_agreement);

}  // namespace wisdom::compare
