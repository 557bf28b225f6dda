#include "views/key_points.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/case_cells.hpp"
#include "views/phrases.hpp"
#include "views/remarks.hpp"
#include "wisdom/analysis/figures.hpp"
#include "wisdom/compare/budget.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using Entries = std::vector<const AnalyzedCase*>;

constexpr std::string_view kGenerated = "with random weights: the times are real, but the answers mean nothing.";

/// With its share of the stages' medians.
std::optional<std::pair<protocol::Stage, double>> longest_stage(const metrics::Summary& summary) {
  double sum = 0;
  for (const auto& [stage, estimate] : summary.stages) sum += estimate.median;
  if (sum <= 0) return std::nullopt;
  const auto longest = std::ranges::max_element(summary.stages, {}, [](const auto& one) { return one.second.median; });
  return std::pair(longest->first, longest->second.median / sum);
}

/// "checkpoint: reading the weights…". A server's stages are named by their end, which reads badly in a sentence.
std::string stage_in_words(protocol::Stage stage, const record::Case& result) {
  const auto name = stage_name(stage, result);
  return fmt::format("{}{}: {}", name.starts_with("until") ? "the time " : "", name, meaning_of(stage, result));
}

std::string first_answer_sentence(const AnalyzedCase& entry) {
  const auto& summary = entry.summary;
  if (is_attached(entry.result->settings)) return "The server was already running, so its start was not timed.";
  const auto longest = longest_stage(summary);
  if (!longest) return "The worker timed no stage, so the time to the first answer is unknown.";
  const auto [stage, share] = *longest;
  return fmt::format("The first answer takes {} from a fresh start. {}, {:.0f}%, is {}.",
                     format_ns(summary.of(kFirstAnswer)->median), share > 0.5 ? "Most of that" : "The largest part",
                     100 * share, stage_in_words(stage, *entry.result));
}

std::string latency_sentence(const AnalyzedCase& entry) {
  const auto& result = *entry.result;
  const auto noun = input_noun(result);
  const auto batch = static_cast<std::size_t>(result.settings.batch);
  auto text = fmt::format(
      "Once it is loaded, {} takes {}",
      batch > 1 ? "a batch of " + counted(batch, noun)
                : fmt::format("{}one {}",
                              entry.figure(*metrics::find_metric("first_token")) ? "the whole answer to " : "", noun),
      format_ns(entry.summary.of(kLatency)->median));
  if (result.settings.idle) text += " after a pause of " + format_duration(*result.settings.idle);
  if (result.sentences.size() <= batch) return text + '.';
  const auto [least, most] = std::ranges::minmax(
      entry.summary.sentences | std::views::transform([](const auto& sentence) { return sentence.latency->median; }));
  return fmt::format("{}: from {} for the quickest to {} for the slowest.", text, format_ns(least), format_ns(most));
}

Paragraph trust_sentence(const AnalyzedCase& entry) {
  const auto& summary = entry.summary;
  const auto processes = counted(entry.result->processes.size(), sample_noun(*entry.result));
  const auto latency = summary.of(kLatency)->interval;
  if (!latency) {
    return {fmt::format("Take these as rough: they come from {}, and an interval takes --processes {} or more.",
                        processes, stats::kFewestForInterval),
            Tone::warning};
  }
  const auto between = [](const stats::Interval& interval) {
    return fmt::format("between {} and {}", format_ns(interval.low), format_ns(interval.high));
  };
  const bool both = summary.of(kFirstAnswer) && summary.of(kFirstAnswer)->interval;
  return {fmt::format(
      "These are medians of {}. With 95% confidence, {}the latency lies {}.{}", processes,
      both ? fmt::format("the first answer lies {}, and ", between(*summary.of(kFirstAnswer)->interval)) : "",
      between(*latency), summary.warnings.empty() ? " No check found a reason to doubt them." : "")};
}

std::string common_stage_sentence(const Entries& ok) {
  std::map<protocol::Stage, std::size_t> counts;
  for (const auto* entry : ok) {
    if (const auto longest = longest_stage(entry->summary)) ++counts[longest->first];
  }
  if (counts.empty()) return "";
  const auto [stage, count] = *std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; });
  const auto& example = *(*std::ranges::find_if(ok, [&, wanted = stage](const AnalyzedCase* entry) {
                           const auto longest = longest_stage(entry->summary);
                           return longest && longest->first == wanted;
                         }))->result;
  return fmt::format("{} largest part of the time to the first answer is {}.",
                     count == ok.size() ? "The" : fmt::format("In {} of {} measured cases, the", count, ok.size()),
                     stage_in_words(stage, example));
}

Paragraph trust_sentence(const Entries& ok, std::span<const Remark> remarks) {
  stats::Values reaches;
  for (const auto* entry : ok) {
    const auto [median, interval, count] = *entry->summary.of(kLatency);
    if (interval) reaches.push_back(std::max(interval->high - median, median - interval->low) / median);
  }
  std::string text = "Each figure is a median over fresh processes.";
  if (!reaches.empty()) {
    text += fmt::format(" A typical latency is known to within {:.1f}%, the least certain to within {:.1f}%.",
                        100 * stats::median(reaches), 100 * std::ranges::max(reaches));
  }
  if (reaches.size() < ok.size()) {
    text += fmt::format(" Take {} as rough: an interval takes --processes {} or more.",
                        counted(ok.size() - reaches.size(), "case"), stats::kFewestForInterval);
  }
  std::set<std::size_t> warned;
  for (const auto& remark : remarks) {
    if (remark.is_warning) warned.insert(remark.cases.begin(), remark.cases.end());
  }
  if (std::ranges::none_of(remarks, &Remark::is_warning)) text += " No case has a warning.";
  if (!warned.empty()) text += fmt::format(" The warnings below are about {}.", counted(warned.size(), "case"));
  return {text, reaches.size() < ok.size() ? Tone::warning : Tone::plain};
}

Paragraph failure_sentence(const AnalyzedRun& analyzed) {
  std::map<Tone, std::size_t> counts;
  for (const auto& result : analyzed.run->cases) ++counts[marked_outcome(result).tone];
  const auto total = analyzed.entries.size();
  if (counts[Tone::plain] == total) return {fmt::format("Nothing failed: all {} cases are ok.", total)};
  std::vector<std::string> parts{fmt::format("{} ended ok", counts[Tone::plain])};
  for (const auto& [tone, words] : {std::pair{Tone::bad, "failed unexpectedly"},
                                    {Tone::warning, "failed as the suite expects"},
                                    {Tone::quiet, "never ran to the end"}}) {
    if (counts[tone] > 0) parts.push_back(fmt::format("{} {}", counts[tone], words));
  }
  return {fmt::format("Of {} cases, {}.", total, fmt::join(parts, ", ")), counts[Tone::bad] > 0     ? Tone::bad
                                                                          : counts[Tone::quiet] > 0 ? Tone::warning
                                                                                                    : Tone::plain};
}

std::vector<std::string> exceeded_budgets(const record::Case& result) try {
  return exceeded(result, compare::parse_budgets(result.settings.budget));
} catch (const Error&) {
  return {};  // One on a later version's figure.
}

void add_budgets(std::vector<Paragraph>& lines, const AnalyzedRun& analyzed) {
  auto over = entries_of(analyzed);
  std::erase_if(over, [](const AnalyzedCase* entry) { return exceeded_budgets(*entry->result).empty(); });
  if (over.empty()) return;
  const auto& first = *over.front()->result;
  lines.push_back({fmt::format("A budget is not met in {}. In {}, {}.", counted(over.size(), "case"),
                               over.front()->name, exceeded_budgets(first).front()),
                   Tone::bad});
}

Paragraph baseline_sentence(const AnalyzedRun& analyzed) {
  std::vector<compare::Verdict> verdicts;
  verdicts.reserve(analyzed.entries.size() + analyzed.gone.size());
  for (const auto& entry : analyzed.entries) verdicts.push_back(entry.comparison->verdict);
  for (const auto& gone : analyzed.gone) verdicts.push_back(gone.verdict);
  const auto worst = marked_verdict(std::ranges::max(verdicts));
  const auto& reasons = analyzed.entries.front().comparison->reasons;
  const auto detail = verdicts.size() > 1 ? count_verdicts(verdicts) : reasons.empty() ? "no slower" : reasons.front();
  return {fmt::format("Against the baseline of {}: {} ({}).", *analyzed.baseline, worst.text, detail), worst.tone};
}

std::vector<Paragraph> suite_key_points(const AnalyzedRun& analyzed) {
  Entries ok;
  for (const auto& entry : analyzed.entries) {
    if (!entry.result->failure) ok.push_back(&entry);
  }
  std::vector<Paragraph> lines;
  if (!ok.empty()) {
    const auto remarks = gather_remarks(analyzed);
    for (const auto& remark : remarks) {
      if (remark.is_warning && remark.cases.empty()) lines.push_back({"Warning: " + remark.text, Tone::warning});
    }
    const auto widest =
        std::ranges::max_element(remarks, {}, [](const Remark& one) { return one.is_warning ? one.cases.size() : 0; });
    if (widest != remarks.end() && widest->is_warning && !widest->cases.empty()) {
      const auto& cases = widest->cases;
      const auto which = cases.size() == 1 ? analyzed.entries[cases.front()].name
                                           : fmt::format("{} of the {} cases", cases.size(), analyzed.entries.size());
      lines.push_back({fmt::format("Warning, for {}: {}", which, widest->text), Tone::warning});
    }
    lines.push_back(trust_sentence(ok, remarks));
    if (auto text = common_stage_sentence(ok); !text.empty()) lines.push_back({std::move(text)});
  }
  lines.push_back(failure_sentence(analyzed));
  if (std::ranges::any_of(analyzed.run->cases, [](const auto& result) { return result.model.generated; }))
    lines.push_back({fmt::format("A model marked as generated was made up, {}", kGenerated)});
  return lines;
}

}  // namespace

std::string tokens_sentence(const AnalyzedCase& entry) {
  const auto first = entry.figure(*metrics::find_metric("first_token"));
  const auto later = entry.figure(*metrics::find_metric("later_token"));
  if (!first) return "";
  return fmt::format("Once it is loaded, the first token of an answer takes {}{}.", format_ns(first->median),
                     later ? fmt::format(", and each later token {}", format_ns(later->median)) : "");
}

std::vector<Paragraph> key_points(const AnalyzedCase& entry) {
  const auto& result = *entry.result;
  std::vector<Paragraph> lines;
  if (result.failure) {
    const auto [status, tone] = marked_outcome(result);
    lines.push_back({fmt::format("{}: {}", status, result.failure->message), tone});
    if (result.expect_failure) lines.push_back({"The suite expects it to fail: " + *result.expect_failure});
    lines.push_back({result.processes.empty()
                         ? "So there are no figures."
                         : "So there are no figures. What it had measured by then is in run.json."});
  } else {
    lines = {{first_answer_sentence(entry)}, {latency_sentence(entry)}, trust_sentence(entry)};
    if (auto text = tokens_sentence(entry); !text.empty()) lines.insert(lines.begin(), {std::move(text), Tone::strong});
  }
  for (const auto& warning : entry.summary.warnings) lines.push_back({"Warning: " + warning, Tone::warning});
  if (result.model.generated) lines.push_back({fmt::format("The model is generated, {}", kGenerated)});
  const auto over = exceeded_budgets(result);
  for (const auto& reason : over) lines.push_back({fmt::format("A budget is not met: {}.", reason), Tone::bad});
  if (!result.failure && (over.empty() || !result.attempts.empty())) {
    lines.push_back({result.attempts.empty()
                         ? "Nothing failed."
                         : fmt::format("It ended ok after {}.", counted(result.attempts.size(), "failed attempt"))});
  }
  return lines;
}

std::vector<Paragraph> key_points(const AnalyzedRun& analyzed) {
  auto lines = analyzed.entries.size() == 1 ? key_points(analyzed.entries.front()) : suite_key_points(analyzed);
  if (analyzed.entries.size() > 1) add_budgets(lines, analyzed);
  if (analyzed.baseline) lines.push_back(baseline_sentence(analyzed));
  for (const auto& warning : analyzed.run->origin.warnings) lines.push_back({"Warning: " + warning, Tone::warning});
  if (const auto& shard = analyzed.run->origin.shard)
    lines.push_back({fmt::format("This is shard {} of {}, so only a part of its suite.",
                                 fmt::join(shard->indices, ", "), shard->count)});
  return lines;
}

std::string count_verdicts(std::span<const compare::Verdict> verdicts) {
  std::map<compare::Verdict, std::size_t, std::greater<>> counts;
  for (const auto verdict : verdicts) ++counts[verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(verdict == compare::Verdict::regression ? counted(count, "regression")
                    : verdict == compare::Verdict::pass     ? counted(count, "pass")
                                                            : fmt::format("{} {}", count, spaced(name_of(verdict))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace wisdom::report
