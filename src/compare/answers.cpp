#include "wisdom/compare/answers.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/quality/agreement.hpp"
#include "wisdom/quality/readable.hpp"

namespace wisdom::compare {
namespace {

/// The label of the first token on which it disagrees with `other`.
std::string describe_tokens(const protocol::TokenLabels& tokens, const protocol::TokenLabels* other) {
  if (other == nullptr || tokens.labels.size() != other->labels.size()) return counted(tokens.labels.size(), "token");
  const auto at = quality::first_differing_token(tokens, *other).value_or(0);
  return fmt::format("({} {:.4f} on token {})", clip(tokens.labels[at], 40), tokens.scores[at], at + 1);
}

std::string describe_answer(const protocol::Output& output, const protocol::Output& other) {
  constexpr std::size_t kShown = 3;
  if (output.empty()) return "no answer";
  if (const auto* tokens = output.get<protocol::TokenLabels>())
    return describe_tokens(*tokens, other.get<protocol::TokenLabels>());
  if (const auto* text = output.get<protocol::Text>()) return fmt::format("\"{}\"", clip(text->text, 120));
  if (const auto* vector = output.get<protocol::Vector>()) {
    const auto size = vector->values.size();
    if (size == 1) return fmt::format("{:.6g}", vector->values.front());
    return fmt::format("[{:.4f}, …] × {}", fmt::join(std::span(vector->values).first(std::min(size, kShown)), ", "),
                       size);
  }
  std::vector<std::string> labels;
  const auto* ranking = output.get<protocol::Ranking>();
  for (std::size_t at = 0; ranking != nullptr && at < std::min(ranking->labels.size(), kShown); ++at) {
    labels.push_back(fmt::format("{} {}", clip(ranking->labels[at], 40), quality::score_text(*ranking, at, 4)));
  }
  return fmt::format("({})", fmt::join(labels, ", "));
}

}  // namespace

std::string changed_answer(const quality::Agreement& agreement, const record::Case& result) {
  const auto& input = agreement.first->text;
  const auto one = quality::readable(result, agreement.first->one),
             other = quality::readable(result, agreement.first->other);
  auto text = fmt::format("{} of {} changed: for \"{}\", from {} to {}", agreement.differing,
                          counted(agreement.compared, "answer"), input, describe_answer(one, other),
                          describe_answer(other, one));
  if (const auto& rank = agreement.rank_correlation)
    return text + fmt::format("; their rank correlation is {:.4f}", *rank);
  if (const auto cosine = quality::cosine(one, other)) text += fmt::format(", a cosine of {:.5f}", *cosine);
  if (const auto ratio = quality::changed_length(one, other)) text += fmt::format(", {:.3g} times as long", *ratio);
  return text;
}

AnswersJudged judge_answers(const record::Case& before, const record::Case& after, bool must_be_same,
                            std::optional<double> min_agreement) {
  const auto agreement = quality::agreement(before, after);
  const auto changed = agreement.first ? changed_answer(agreement, after) : "";
  // No measure of agreement sees a vector's length.
  if (must_be_same && agreement.first && (!min_agreement || agreement.stretched > 0))
    return {Verdict::regression, "with the same weights and settings, " + changed};
  AnswersJudged judged;
  if (agreement.first)
    judged.notes.push_back(
        changed + (min_agreement ? "" : "; with other code, weights or settings, only --min-agreement gates that"));
  if (!min_agreement) return judged;
  const auto measure = agreement.least();
  if (agreement.missing > 0) {
    return {Verdict::regression,
            fmt::format("{} of {} missing", agreement.missing, counted(agreement.compared, "answer")), judged.notes};
  }
  if (!measure) {
    return {Verdict::not_comparable,
            agreement.single_scores ? "--min-agreement ranks single scores, which takes several inputs"
                                    : "--min-agreement has nothing to go by: no input has an answer on both sides",
            judged.notes};
  }
  const bool enough = measure->value >= *min_agreement;
  // Rounded down, so that what falls short never reads as enough.
  auto text = fmt::format("over {}, the {} is {:.6g}, {} --min-agreement {}", counted(agreement.compared, "answer"),
                          measure->name, std::floor(1e6 * measure->value) / 1e6, enough ? "which meets" : "below",
                          *min_agreement);
  if (!enough) return {Verdict::regression, std::move(text), judged.notes};
  judged.notes.push_back(std::move(text));
  return judged;
}

}  // namespace wisdom::compare
