#include "wisdom/report/phrases.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/record/metrics.hpp"

namespace wisdom::report {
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

std::string model_name(const record::Case& result) {
  return subject(result.settings) + (result.model.generated ? " (generated, random weights)" : "");
}

std::string outcome(const record::Case& result) {
  auto status = spaced(name_of(result.status));
  if (!result.failure || result.status == record::Status::not_run) return status;
  return fmt::format("{} in {}", status, spaced(result.failure->stage));
}

std::string answer_text(const protocol::Output& output) {
  if (!output.labels.empty()) return fmt::format("{} ({:.2f})", output.labels.front(), output.scores.front());
  if (!output.token_labels.empty()) return label_counts(output.token_labels);
  if (output.vector.empty()) return output.text.value_or("");
  const auto start = std::span(output.vector).first(std::min<std::size_t>(output.vector.size(), 2));
  return fmt::format("[{:.3f}{}] × {}", fmt::join(start, ", "), output.vector.size() > 2 ? ", …" : "",
                     output.vector.size());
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
  for (const auto& metric : record::metrics()) {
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

std::string device_name(const record::Case& result) {
  const auto& info = result.model.info;
  if (!info.device) return result.settings.device;
  return fmt::format("{} ({}{})", result.settings.device, *info.device, info.driver ? ", driver " + *info.driver : "");
}

std::map<std::string, stats::Estimate> steps_of(const record::Summary& summary, protocol::Stage stage) {
  const auto found = summary.steps.find(std::string(name_of(stage)));
  return found == summary.steps.end() ? std::map<std::string, stats::Estimate>() : found->second;
}

std::string spaced(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string interval_text(const stats::Estimate& estimate, Unit unit) {
  if (!estimate.interval) return "";
  return fmt::format("{} – {}", unit.digits(estimate.interval->low), unit.digits(estimate.interval->high));
}

}  // namespace wisdom::report
