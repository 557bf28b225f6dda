#include "wisdom/report/phrases.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wisdom::report {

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
  if (output.vector.empty()) return output.text.value_or("");
  const auto start = std::span(output.vector).first(std::min<std::size_t>(output.vector.size(), 2));
  return fmt::format("[{:.3f}{}] × {}", fmt::join(start, ", "), output.vector.size() > 2 ? ", …" : "",
                     output.vector.size());
}

std::vector<std::string> notes(const record::Case& result) {
  auto lines = result.model.info.notes;
  if (result.settings.batch > 1)
    lines.push_back(fmt::format("each time is that of a whole batch of {}", result.settings.batch));
  if (const auto& list = result.candidates; list && list->generated > 0) {
    lines.push_back(
        fmt::format("{} of the {} candidates are generated from the vocabulary", list->generated, list->count));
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
