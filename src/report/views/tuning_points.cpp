#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/tuning.hpp"
#include "wisdom/metrics/summary.hpp"

// What a tuning comes to, in sentences.
namespace wisdom::report {
namespace {

using record::Fate;

/// "answers 2.1 times faster". Where it isn't clear which side is better, it says that.
std::string gain_clause(const record::Gain& gain) {
  struct Words {
    std::string_view figure, what, better, worse, same;
  };
  constexpr auto kWords =
      std::to_array<Words>({{"first_answer", "gives its first answer", "sooner", "later", "as soon"},
                            {"latency", "answers", "faster", "slower", "as fast"},
                            {"memory", "takes", "less memory", "more memory", "as much memory"}});
  const auto* words = std::ranges::find(kWords, gain.figure, &Words::figure);
  if (words == kWords.end()) return "";
  if (gain.low <= 1 && gain.high >= 1) return fmt::format("{} about {}", words->what, words->same);
  const double times = std::max(gain.speedup, 1 / gain.speedup);
  return fmt::format("{} {:.{}f} times {}", words->what, times, times < 2 ? 2 : 1,
                     gain.speedup > 1 ? words->better : words->worse);
}

Paragraph answer_of(const record::Tuning& tuning) {
  const auto* winner = tuning.first_with(Fate::winner);
  if (tuning.interrupted) return {"Interrupted: this ranking is unconfirmed, and names no winner.", Tone::warning};
  if (winner == nullptr) {
    const auto competed = [](const record::Contender& one) {
      return one.fate != Fate::baseline && one.fate != Fate::reference && one.fate != Fate::failed &&
             one.fate != Fate::untried;
    };
    if (std::ranges::none_of(tuning.ranking, competed)) {
      return {tuning.first_with(Fate::untried) != nullptr
                  ? "The time ran out before another way to run it was measured. Raise --time-limit."
                  : "No other way to run it could be measured, so there is no advice.",
              Tone::warning};
    }
    return {fmt::format("Nothing beats what you have, in {}.", goal_of(tuning).name), Tone::strong};
  }
  std::vector<std::string> clauses;
  for (const auto& gain : tuning.gains) {
    const bool is_told = gain.figure == tuning.goal || gain.figure != metrics::kMemory.key;
    if (auto clause = is_told ? gain_clause(gain) : ""; !clause.empty()) clauses.push_back(std::move(clause));
  }
  const auto comma = winner->name.rfind(", ");
  const auto name = comma == std::string::npos ? winner->name : std::string(winner->name).replace(comma, 1, " with");
  const auto answers = winner->agreement && tuning.measure
                           ? fmt::format("the {} is {}", *tuning.measure, agreement_text(*winner->agreement))
                           : "its answers are unchecked";
  return {fmt::format("{} {}; {}.", name, fmt::join(clauses, " and "), answers), Tone::good};
}

}  // namespace

std::string agreement_text(double agreement) {
  // The last digits of a float's cosine with itself are rounding.
  return fmt::format("{:.4f}", std::floor(1e4 * agreement + 1e-2) / 1e4);
}

std::vector<Paragraph> tuning_points(const record::Run& run) {
  const auto& tuning = *run.origin.tuning;
  std::vector<Paragraph> lines{answer_of(tuning)};
  if (tuning.to_deploy) lines.push_back({*tuning.to_deploy, Tone::strong});
  const auto fate = tuning.first_with(Fate::winner) != nullptr ? Fate::winner : Fate::baseline;
  const auto ranked = ranked_of(run);
  const auto kept = std::ranges::find(ranked, fate, [](const Ranked& one) { return one.contender->fate; });
  if (kept == ranked.end()) return lines;
  const auto& goal = goal_of(tuning);
  for (const auto& one : std::span(ranked.begin(), kept)) {
    constexpr double kWorthTelling = 0.9, kWorthConsidering = 0.8;
    if (one.contender->fate != Fate::other_answers || one.contender->agreement < kWorthConsidering ||
        !one.figure(goal) || *one.figure(goal) > kWorthTelling * kept->figure(goal).value_or(0))
      continue;
    lines.push_back({fmt::format("{} did better, at {}, but {}.", one.contender->name, goal.text(*one.figure(goal)),
                                 one.contender->reason.value_or("gives other answers"))});
    break;
  }
  auto warnings = run.origin.warnings;
  for (const auto& one : ranked) {
    if (one.result == nullptr || (one.contender->fate != Fate::baseline && one.contender->fate != fate)) continue;
    for (auto warning : metrics::summarize(*one.result).warnings) {
      if (warning.ends_with(metrics::kAdviceOnSpread)) warning.resize(warning.size() - metrics::kAdviceOnSpread.size());
      // Both may have the same warning, each with its own numbers.
      const auto start = warning.substr(0, warning.find_first_of("0123456789"));
      const auto is_alike = [&](const std::string& other) {
        return other == warning || (start.size() > 10 && other.starts_with(start));
      };
      if (std::ranges::none_of(warnings, is_alike)) warnings.push_back(warning);
    }
  }
  for (const auto& warning : warnings) lines.push_back({"warning: " + warning, Tone::warning});
  return lines;
}

std::vector<std::pair<std::string, std::string>> tuning_reasons(const record::Tuning& tuning) {
  std::vector<std::pair<std::string, std::string>> reasons;
  for (const auto& one : tuning.ranking) {
    if (one.fate == Fate::reference) reasons.emplace_back(one.name, "for reference only, since nobody deploys it");
    if (one.reason && one.fate != Fate::baseline) reasons.emplace_back(one.name, *one.reason);
  }
  return reasons;
}

}  // namespace wisdom::report
