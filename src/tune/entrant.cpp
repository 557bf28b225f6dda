#include "entrant.hpp"

#include "wisdom/compare/budget.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::tune {

using record::Fate;

void Entrant::drop(Fate fate, std::string reason) {
  if (!is_baseline()) contender.fate = fate;
  contender.reason = std::move(reason);
}

bool Entrant::passes(const record::Case& measured) {
  throw_if_interrupted();
  if (measured.failure) {
    drop(Fate::failed, in_one_line(measured.failure->message));
    result = measured;
    return false;
  }
  const auto broken = exceeded(measured, compare::parse_budgets(job.settings.budget));
  if (!broken.empty() && contender.fate != Fate::other_answers && contender.fate != Fate::reference)
    drop(Fate::over_budget, broken.front());
  return broken.empty();
}

void Entrant::lose(std::string reason) {
  if (!is_baseline()) drop(Fate::beaten, std::move(reason));
}

std::string in_one_line(std::string_view message) {
  constexpr std::size_t kLongestReasonColumns = 400;
  return clip(replace_all(replace_all(std::string(message), ".\n  ", ". "), "\n  ", ": "), kLongestReasonColumns);
}

}  // namespace wisdom::tune
