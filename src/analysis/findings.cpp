#include "wisdom/analysis/findings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/analysis/figures.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/conversion.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::analysis {
namespace {

using metrics::Summary;
using protocol::Stage;
using record::Case;
using stats::Values;
using Finding = std::optional<std::string>;

constexpr std::size_t kMostFindings = 3;
constexpr double kLargeShare = 0.4;
constexpr double kNotableShare = 0.2;

/// Of one figure to another, process by process. Empty unless each process has both and there is an interval.
std::optional<stats::Estimate> ratio(const Case& result, Values above, const Values& below) {
  if (above.size() != result.processes.size() || below.size() != above.size()) return std::nullopt;
  if (std::ranges::count(below, 0.0) > 0) return std::nullopt;
  std::ranges::transform(above, below, above.begin(), std::divides());
  const auto estimate = stats::estimate(std::move(above));
  return estimate && estimate->interval ? estimate : std::nullopt;
}

/// A load with much work outside its stages is too short to take shares of.
Values whole_loads(const Case& result) {
  const auto loads = metrics::kLoad.values(result);
  const auto unstaged = ratio(result, metrics::unstaged_times(result), loads);
  return unstaged && unstaged->median > 0.05 ? Values() : loads;
}

std::string_view stage_words(const Case& result, Stage stage) {
  const auto& settings = result.settings;
  if (stage == Stage::resolve && settings.revalidate) return "asking the hub whether the files have changed";
  if (stage == Stage::startup && backends::backend_of(settings).runs_in_python()) return "imports, with Python's start";
  if (stage == Stage::tokenizer && result.medium) return "building the processor";
  return meaning_of(stage, result);
}

Finding largest_stage(const Case& result, const Summary& summary) {
  auto stages = summary.stages;
  stages.erase(Stage::first_inference);
  if (stages.size() < 2) return std::nullopt;
  const auto stage = std::ranges::max_element(stages, {}, [](const auto& one) { return one.second.median; })->first;
  const auto share = ratio(result, metrics::stage_metric(stage).values(result), whole_loads(result));
  if (!share || share->interval->low < kLargeShare) return std::nullopt;
  return fmt::format("{:.0f}% of load is {}.", 100 * share->median, stage_words(result, stage));
}

Finding large_step(const Case& result, const Summary& /*summary*/) {
  Finding finding;
  double largest = 0;
  const auto loads = whole_loads(result);
  for (const auto& [stage, steps] : metrics::step_times(result)) {
    for (const auto& [name, times] : steps) {
      const auto share = ratio(result, times, loads);
      if (!share || share->interval->low < kNotableShare || share->median <= largest) continue;
      largest = share->median;
      finding = fmt::format("{:.0f}% of load is the step \"{}\" of {}.", 100 * largest, name, stage);
    }
  }
  return finding;
}

Finding slow_first_call(const Case& result, const Summary& summary) {
  constexpr double kLeastExtraNs = 1e6;
  const auto times = ratio(result, metrics::stage_metric(Stage::first_inference).values(result),
                           metrics::latencies(result.sentences.front()));
  if (!times || times->interval->low < 2) return std::nullopt;
  const double later = summary.sentences.front().latency->median;
  if (later * (times->interval->low - 1) < kLeastExtraNs) return std::nullopt;
  return fmt::format("The first inference takes {:.{}f} times as long as the same input does later: warm {} up.",
                     times->median, times->median < 10 ? 1 : 0,
                     backends::is_served(result.settings) ? "the server" : "a server");
}

/// For each process, the sum over the batches of a part's medians. Empty unless all have the part.
Values part_times(const Case& result, const std::string& part) {
  Values sums(result.processes.size());
  for (std::size_t at = 0; at < result.sentences.size(); at += static_cast<std::size_t>(result.settings.batch)) {
    const auto& parts = result.sentences[at].parts;
    if (!parts.contains(part) || parts.at(part).size() != sums.size()) return {};
    std::ranges::transform(sums, metrics::in_ns(parts.at(part)), sums.begin(), std::plus());
  }
  return sums;
}

Finding costly_part(const Case& result, const Summary& /*summary*/) {
  if (part_times(result, "forward").empty()) return std::nullopt;
  Values whole(result.processes.size());
  for (std::size_t at = 0; at < result.sentences.size(); at += static_cast<std::size_t>(result.settings.batch)) {
    std::ranges::transform(whole, metrics::latencies(result.sentences[at]), whole.begin(), std::plus());
  }
  std::vector<std::string> claims;
  for (const auto& [part, words] : {std::pair{"tokenize", result.medium ? "preprocessing" : "tokenizing"},
                                    {"decode", "turning outputs into answers"}}) {
    const auto share = ratio(result, part_times(result, part), whole);
    if (!share || share->interval->low < kNotableShare) continue;
    claims.push_back(fmt::format("{:.0f}%{} is {}", 100 * share->median, claims.empty() ? " of inference" : "", words));
  }
  return claims.empty() ? Finding() : fmt::format("{}, outside the model.", fmt::join(claims, " and "));
}

Finding flat_in_length(const Case& result, const Summary& /*summary*/) {
  const auto tokens = [](const record::Sentence& sentence) { return sentence.answer.tokens(); };
  const auto [shortest, longest] = std::ranges::minmax_element(result.sentences, {}, tokens);
  // What a model generates drives its latency more than what it reads.
  if (shortest->answer.output.get<protocol::Text>() != nullptr || !shortest->generation.empty()) return std::nullopt;
  if (result.settings.batch > 1 || tokens(*shortest) == 0 || tokens(*longest) < 2 * tokens(*shortest)) return {};
  const auto times = ratio(result, metrics::latencies(*longest), metrics::latencies(*shortest));
  if (!times || times->interval->low < 0.8 || times->interval->high > 1.25) return std::nullopt;
  return fmt::format("Length hardly matters: {} tokens take {:.2f} times as long as {}.", tokens(*longest),
                     times->median, tokens(*shortest));
}

Finding load_in_calls(const Case& result, const Summary& /*summary*/) {
  const auto calls = ratio(result, whole_loads(result), metrics::kLatency.values(result));
  if (!calls || calls->interval->low < 10 || calls->interval->high > 2 * calls->interval->low) return std::nullopt;
  const double step = std::pow(10, std::floor(std::log10(calls->median)) - 1);
  return fmt::format("One load takes as long as about {:.0f} {}: a process that answers fewer mostly loads.",
                     std::round(calls->median / step) * step,
                     result.settings.batch > 1 ? "batches" : fmt::format("{}s", input_noun(result)));
}

/// Where another runtime would do without most of the load.
Finding advice_to_tune(const Case& result) {
  if (!backends::backend_of(result.settings).runs_in_python() || backends::why_not_converted(result)) return {};
  const auto share = ratio(result, metrics::stage_metric(Stage::startup).values(result), whole_loads(result));
  if (!share || share->interval->low < kLargeShare) return std::nullopt;
  return "Another runtime needs far fewer imports: `wisdom-bench tune --goal first_answer`, with these flags, tries "
         "some.";
}

}  // namespace

std::vector<std::string> findings(const Case& result, const Summary& summary, LargestStage largest) {
  std::vector<std::string> found;
  if (result.failure) return found;
  for (const auto find : {largest_stage, large_step, costly_part, slow_first_call, flat_in_length, load_in_calls}) {
    if (found.size() == kMostFindings || (find == largest_stage && largest == LargestStage::named_already)) continue;
    if (auto finding = find(result, summary)) found.push_back(std::move(*finding));
  }
  if (auto advice = advice_to_tune(result)) found.push_back(std::move(*advice));
  return found;
}

}  // namespace wisdom::analysis
