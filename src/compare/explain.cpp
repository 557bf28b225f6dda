#include "explain.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/record/figures.hpp"

namespace wisdom::compare {
namespace {

constexpr std::size_t kMostSentences = 5;
/// A stage or part is named if it has this much of a change.
constexpr double kNotableShare = 0.25;

double growth(const Step& step) { return step.after - step.before; }

std::string from_to(const Step& step, Quantity quantity) {
  const auto before = unit_of(quantity, step.before);
  const auto after = unit_of(quantity, step.after);
  return fmt::format("{} → {}", before.name == after.name ? before.digits(step.before) : before.format(step.before),
                     after.format(step.after));
}

/// Each part's time for a sentence, on average.
std::map<std::string, double> mean_parts(const record::Case& result) {
  std::map<std::string, double> means;
  for (const auto& sentence : result.sentences) {
    for (const auto& [name, times] : sentence.parts) {
      if (!times.empty())
        means[name] += stats::median(record::in_ns(times)) / static_cast<double>(result.sentences.size());
    }
  }
  return means;
}

std::vector<Step> part_steps(const record::Case& before, const record::Case& after) {
  std::vector<Step> steps;
  const auto later = mean_parts(after);
  for (const auto& [name, mean] : mean_parts(before)) {
    if (later.contains(name)) steps.push_back({"mean " + name, mean, later.at(name)});
  }
  return steps;
}

}  // namespace

std::vector<Step> stage_steps(const record::Case& before, const record::Case& after) {
  std::vector<Step> steps;
  for (const auto stage : protocol::kStages) {
    const auto earlier = stats::estimate(stage_times(before, stage));
    const auto later = stats::estimate(stage_times(after, stage));
    if (earlier && later) steps.push_back({std::string(name_of(stage)), earlier->median, later->median});
  }
  return steps;
}

std::vector<Step> slowest_sentences(const record::Case& before, const record::Case& after) {
  std::vector<Step> steps;
  for (std::size_t at = 0; at < std::min(before.sentences.size(), after.sentences.size()); ++at) {
    if (!same_input(before.sentences[at], after.sentences[at])) continue;
    steps.push_back({input_text(after.sentences[at]), stats::median(latencies(before.sentences[at])),
                     stats::median(latencies(after.sentences[at]))});
  }
  std::ranges::stable_sort(steps, std::greater(), [](const Step& step) { return step.after / step.before; });
  steps.resize(std::min(steps.size(), kMostSentences));
  return steps;
}

std::string explain(const Change& change, const record::Case& before, const record::Case& after) {
  const auto& name = change.medians.name;
  auto steps = name == "latency"                          ? part_steps(before, after)
               : name == "load" || name == "first_answer" ? stage_steps(before, after)
                                                          : std::vector<Step>();
  std::erase_if(steps, [&](const Step& step) {
    return growth(step) <= kNotableShare * std::abs(growth(change.medians)) ||
           (name == "load" && step.name == "first_inference");
  });
  std::ranges::sort(steps, std::greater(), growth);
  std::vector<std::string> causes;
  causes.reserve(steps.size());
  for (const auto& step : steps) causes.push_back(fmt::format("{} {}", step.name, from_to(step, Quantity::time)));
  if (causes.empty()) causes.push_back(from_to(change.medians, change.quantity));
  return fmt::format("{} {}: {}", name, format_change(change.estimate), fmt::join(causes, ", "));
}

}  // namespace wisdom::compare
