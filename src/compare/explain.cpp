#include "explain.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::compare {
namespace {

constexpr std::size_t kMostSentences = 5;
/// A stage or part is named if it has this much of a change.
constexpr double kNotableShare = 0.25;

double growth(const Medians& medians) { return medians.after - medians.before; }

std::string from_to(const Medians& medians, metrics::Quantity quantity) {
  const auto before = units_of(quantity).suiting(medians.before);
  const auto after = units_of(quantity).suiting(medians.after);
  return fmt::format("{} → {}",
                     before.name == after.name ? before.digits(medians.before) : before.format(medians.before),
                     after.format(medians.after));
}

/// Each part's time for a sentence, on average.
std::map<std::string, double> mean_parts(const record::Case& result) {
  std::map<std::string, double> means;
  for (const auto& sentence : result.sentences) {
    for (const auto& [name, times] : sentence.parts) {
      if (!times.empty())
        means[name] += stats::median(metrics::in_ns(times)) / static_cast<double>(result.sentences.size());
    }
  }
  return means;
}

std::vector<Medians> part_medians(const record::Case& before, const record::Case& after) {
  std::vector<Medians> all;
  const auto later = mean_parts(after);
  for (const auto& [name, mean] : mean_parts(before)) {
    if (later.contains(name)) all.push_back({name, mean, later.at(name)});
  }
  return all;
}

}  // namespace

std::vector<Medians> stage_medians(const record::Case& before, const record::Case& after) {
  const bool served = backends::is_served(before.settings) && backends::is_served(after.settings);
  std::vector<Medians> all;
  for (const auto stage : protocol::kStages) {
    const auto earlier = metrics::stage_metric(stage).estimate(before);
    const auto later = metrics::stage_metric(stage).estimate(after);
    if (!earlier || !later) continue;
    const auto* server = served ? protocol::server_stage(name_of(stage)) : nullptr;
    all.push_back(
        {std::string(name_of(stage)), earlier->median, later->median, server != nullptr ? server->until : ""});
  }
  return all;
}

std::vector<Medians> slowest_sentences(const record::Case& before, const record::Case& after) {
  std::vector<Medians> all;
  for (std::size_t at = 0; at < std::min(before.sentences.size(), after.sentences.size()); ++at) {
    if (!same_input(before.sentences[at], after.sentences[at])) continue;
    all.push_back({input_text(after.sentences[at]), stats::median(metrics::latencies(before.sentences[at])),
                   stats::median(metrics::latencies(after.sentences[at]))});
  }
  std::ranges::stable_sort(all, std::greater(), [](const Medians& medians) { return medians.after / medians.before; });
  std::erase_if(all, [](const Medians& medians) { return growth(medians) <= 0; });
  all.resize(std::min(all.size(), kMostSentences));
  return all;
}

std::string explain(const Change& change, const record::Case& before, const record::Case& after) {
  const auto& name = change.medians.name;
  auto all = name == metrics::kLatency.key                                     ? part_medians(before, after)
             : name == metrics::kLoad.key || name == metrics::kFirstAnswer.key ? stage_medians(before, after)
                                                                               : std::vector<Medians>();
  std::erase_if(all, [&](const Medians& medians) {
    return growth(medians) <= kNotableShare * std::abs(growth(change.medians)) ||
           (name == metrics::kLoad.key && medians.name == "first_inference");
  });
  std::ranges::sort(all, std::greater(), growth);
  std::vector<std::string> causes;
  causes.reserve(all.size());
  for (const auto& medians : all) causes.push_back(replace_all(medians.shown(), "_", " "));
  return fmt::format("{} {}: {}{}", name, format_change(change.estimate), from_to(change.medians, change.quantity),
                     causes.empty() ? "" : fmt::format("; it grew most in {}", fmt::join(causes, ", then ")));
}

}  // namespace wisdom::compare
