#include "views/phrases.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/quality/agreement.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

/// "2 I-PER, 1 B-PER": the most frequent first, less the "O" that taggers give to most tokens.
std::string label_counts(const std::vector<std::string>& labels) {
  std::map<std::string_view, std::size_t> counts;
  for (const auto& label : labels) ++counts[label];
  counts.erase("O");
  if (counts.empty()) return "all O";
  std::vector<std::pair<std::string_view, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::string text;
  for (const auto& [label, count] : sorted) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, label);
  return text;
}

}  // namespace

std::string answer_text(const protocol::Output& output) {
  if (const auto* ranking = output.get<protocol::Ranking>())
    return fmt::format("{} ({})", ranking->labels.front(), quality::score_text(*ranking, 0, 2));
  if (const auto* tokens = output.get<protocol::TokenLabels>()) return label_counts(tokens->labels);
  if (const auto* vector = output.get<protocol::Vector>()) {
    const auto size = vector->values.size();
    const auto start = std::span(vector->values).first(std::min<std::size_t>(size, 2));
    return fmt::format("[{:.3f}{}] × {}", fmt::join(start, ", "), size > 2 ? ", …" : "", size);
  }
  const auto* text = output.get<protocol::Text>();
  return text == nullptr ? "" : text->text;
}

std::vector<std::string> notes(const record::Case& result) {
  auto lines = result.model.info.notes;
  if (result.settings.batch > 1)
    lines.push_back(fmt::format("each time is that of a whole batch of {}", result.settings.batch));
  if (const auto idle = result.settings.idle) {
    lines.push_back(fmt::format("each latency is that of a call after a pause of {}, which no figure includes",
                                format_duration(*idle)));
  }
  if (const auto& list = result.candidates; list && list->generated > 0) {
    lines.push_back(
        fmt::format("{} of the {} candidates are generated from the vocabulary", list->generated, list->count));
  }
  for (const auto& metric : metrics::table()) {
    if (const auto found = result.signatures.find(std::string(metric.key)); found != result.signatures.end())
      lines.push_back(fmt::format("{} is as sacreBLEU's {}", metric.name, found->second));
  }
  std::map<std::string, std::size_t> counts;
  for (const auto& sentence : result.sentences) {
    if (sentence.answer.note) ++counts[*sentence.answer.note];
  }
  for (const auto& [note, count] : counts) {
    lines.push_back(fmt::format("{} of {}: {}", count, counted(result.sentences.size(), "input"), note));
  }
  return lines;
}

std::map<std::string, stats::Estimate> steps_of(const metrics::Summary& summary, protocol::Stage stage) {
  const auto found = summary.steps.find(std::string(name_of(stage)));
  return found == summary.steps.end() ? std::map<std::string, stats::Estimate>() : found->second;
}

std::string brief_cause(const record::Case& result, std::size_t most_columns) {
  const auto message = trim(result.failure->message);
  if (message.empty()) return "no cause was recorded";
  const auto first = message.substr(0, message.find('\n'));
  const auto rest = trim(message.substr(first.size()));
  return clip(fmt::format("{}{}{}", first, rest.empty() ? "" : ": ", rest.substr(0, rest.find('\n'))), most_columns);
}

Paragraph marked_outcome(const record::Case& result) {
  if (!result.failure) return {"ok"};
  if (never_ended(result)) return {"○ " + outcome(result), Tone::quiet};
  if (!failed_unexpectedly(result)) return {fmt::format("△ {}, as expected", outcome(result)), Tone::warning};
  return {"✕ " + outcome(result), Tone::bad};
}

Cell verdict_cell(compare::Verdict verdict) {
  constexpr std::array kSigns{Sign::pass, Sign::inconclusive, Sign::not_comparable, Sign::regression};
  constexpr std::array kTones{Tone::good, Tone::warning, Tone::warning, Tone::bad};
  const auto at = static_cast<std::size_t>(verdict);
  return {.text = spaced(name_of(verdict)), .tone = kTones[at], .sign = kSigns[at]};
}

Paragraph marked_verdict(compare::Verdict verdict) {
  const auto cell = verdict_cell(verdict);
  return {std::string(prefix_of(cell.sign)) + cell.text, cell.tone};
}

Paragraph marked_verdict(const BaselineChange& change) {
  return change.verdict ? marked_verdict(*change.verdict) : Paragraph{std::string(change.reason), Tone::quiet};
}

Paragraph change_line(const BaselineChange& change) {
  auto line = marked_verdict(change);
  if (change.share) line.text = fmt::format("{} {}", compare::format_change(*change.share), line.text);
  return line;
}

}  // namespace wisdom::report
