#include "survey.hpp"

#include <array>

#include <fmt/format.h>

#include "wisdom/core/threads.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

void add_baseline(Survey& survey, const record::Run& baseline) {
  std::map<std::string_view, Entry*> by_id;
  for (auto& entry : survey.entries) by_id[entry.result->id] = &entry;
  auto comparison = compare::compare_runs(std::span(&baseline, 1), *survey.run, {});
  for (auto& one : comparison.cases) {
    if (const auto found = by_id.find(one.id); found != by_id.end()) {
      found->second->comparison = std::move(one);
    } else {
      survey.gone.push_back(std::move(one));
    }
  }
  if (baseline.cases.size() == 1 && survey.entries.size() == 1)
    by_id[baseline.cases.front().id] = &survey.entries.front();
  for (const auto& before : baseline.cases) {
    if (!before.failure && by_id.contains(before.id)) by_id[before.id]->before = summarize(before);
  }
  survey.comparison_notes = std::move(comparison.notes);
  survey.baseline = run_name(baseline.origin);
}

}  // namespace

Survey survey_run(const record::Run& run, const record::Run* baseline) {
  Survey survey{.run = &run, .whole_cases = run.cases.size()};
  survey.entries.reserve(run.cases.size());
  for (const auto& result : run.cases) {
    survey.entries.push_back({&result});
    if (result.failure) continue;
    for (const auto& sentence : result.sentences) {
      for (const auto& samples : sentence.samples) survey.whole_samples += samples.size();
    }
  }
  in_parallel(run.cases.size(), [&](std::size_t at) { survey.entries[at].summary = summarize(run.cases[at]); });
  const auto models = by_model(run);
  for (const auto& model : models) {
    for (std::size_t place = 0; const auto* result : model.cases) {
      auto& entry = survey.entries[static_cast<std::size_t>(result - run.cases.data())];
      entry.place = place++;
      if (models.size() > 1) entry.page = fmt::format("models/{}/report.html", model.folder);
    }
  }
  if (baseline != nullptr) add_baseline(survey, *baseline);
  return survey;
}

Survey survey_part(const Survey& whole, std::span<const record::Case* const> cases, const record::Run& part) {
  Survey survey{
      .run = &part, .baseline = whole.baseline, .whole_cases = whole.whole_cases, .whole_samples = whole.whole_samples};
  for (std::size_t at = 0; at < cases.size(); ++at) {
    auto& entry = survey.entries.emplace_back(whole.entry_of(cases[at]));
    entry.result = &part.cases[at];
    entry.page.clear();
  }
  return survey;
}

std::string run_name(const record::Origin& origin) {
  const auto& time = origin.started;
  auto name = time.empty() ? "an unknown time" : time;
  if (time.size() == 20 && time.ends_with('Z')) name = fmt::format("{} {} UTC", time.substr(0, 10), time.substr(11, 5));
  return origin.commit ? fmt::format("{} (commit {})", name, origin.commit->substr(0, 7)) : name;
}

std::string case_name(const record::Case& result) { return result.id + (result.model.generated ? " (generated)" : ""); }

std::string case_name(const compare::CaseComparison& comparison) {
  return comparison.id + (comparison.generated ? " (generated)" : "");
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

Paragraph marked_verdict(compare::Verdict verdict) {
  constexpr std::array kSigns{"✓", "?", "≠", "▲"};
  constexpr std::array kTones{Tone::good, Tone::warning, Tone::warning, Tone::bad};
  const auto at = static_cast<std::size_t>(verdict);
  return {fmt::format("{} {}", kSigns[at], spaced(name_of(verdict))), kTones[at]};
}

std::string hardware_name(const record::Machine& machine) {
  return fmt::format("{}, {}", machine.cpu, counted(static_cast<std::size_t>(machine.cores), "core"));
}

std::string backend_name(const record::Case& result) {
  const auto& settings = result.settings;
  if (!settings.worker) return settings.backend;
  return settings.model ? "worker " + *settings.worker : "own worker";
}

}  // namespace wisdom::report
