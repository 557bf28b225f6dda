#include "deltas.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

namespace wisdom::compare {
namespace {

using record::Case;
using record::Sentence;

std::optional<std::string> other_lengths(const Case& before, const Case& after) {
  std::size_t compared = 0;
  std::size_t differing = 0;
  double earlier = 0;
  double later = 0;
  for (std::size_t at = 0; at < std::min(before.sentences.size(), after.sentences.size()); ++at) {
    const auto& one = before.sentences[at].answer.output_tokens;
    const auto& other = after.sentences[at].answer.output_tokens;
    if (!one || !other || before.sentences[at].text != after.sentences[at].text) continue;
    ++compared;
    differing += *one == *other ? 0 : 1;
    earlier += *one;
    later += *other;
  }
  if (differing == 0) return std::nullopt;
  return fmt::format("the output's length, which drives its time, differs for {} of {} ({:.0f} → {:.0f} tokens in all)",
                     differing, counted(compared, "input"), earlier, later);
}

/// Why the scores of two cases that both have some cannot stand side by side.
std::optional<std::string_view> score_mismatch(const Case& before, const Case& after) {
  if (before.scores.empty() || after.scores.empty()) return std::nullopt;
  if (!std::ranges::equal(before.sentences, after.sentences, {}, &Sentence::reference, &Sentence::reference))
    return "the references differ";
  if (before.settings.lowercase != after.settings.lowercase) return "only one side's are case-insensitive";
  return std::nullopt;
}

}  // namespace

std::string Delta::change() const {
  if (metric->quantity == metrics::Quantity::share)
    return fmt::format("{}{:.1f} points", after < before ? "−" : "+", 100 * std::abs(after - before));
  if (metric->is_score()) return (after < before ? "−" : "+") + metric->text(std::abs(after - before));
  return before > 0 ? format_change(after / before - 1) : "";
}

void add_deltas(const Case& before, const Case& after, CaseComparison& comparison) {
  const auto mismatch = score_mismatch(before, after);
  if (mismatch) comparison.notes.push_back(fmt::format("the scores are not compared: {}", *mismatch));
  for (const auto* metric :
       metrics::shown_in({metrics::Group::generation, metrics::Group::audio, metrics::Group::score})) {
    const auto earlier = metric->estimate(before);
    const auto later = metric->estimate(after);
    if (earlier && later && !(mismatch && metric->is_score()))
      comparison.deltas.push_back({metric, earlier->median, later->median});
  }
  const auto lengths = other_lengths(before, after);
  if (!lengths) return;
  if (comparison.reasons.empty()) {
    const auto& change = comparison.changes.front();
    comparison.reasons.push_back(fmt::format("{} {}", change.medians.name, format_change(change.estimate)));
  }
  comparison.reasons.front() += "; " + *lengths;
}

}  // namespace wisdom::compare
