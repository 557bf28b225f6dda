#include "wisdom/metrics/repeats.hpp"

#include <algorithm>
#include <array>

#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::metrics {
namespace {

constexpr double kCachedRatio = 20;
/// Cold processor caches and page faults alone can make a first call that long.
constexpr double kShortestCachedNs = 100e3;
constexpr double kClimb = 0.2;
/// Fewer than three processes cannot outvote a machine's bad moment.
constexpr double kClimbOfFew = 0.5;
constexpr std::size_t kMostInputsForClimb = 16;

/// Of a few samples from all over these, since every summary of every case asks.
double rough_median(std::span<const Duration> samples) {
  constexpr std::size_t kMost = 9;
  stats::Values some(std::min(samples.size(), kMost));
  for (std::size_t at = 0; at < some.size(); ++at)
    some[at] = in_ns(samples[(2 * at + 1) * samples.size() / (2 * some.size())]);
  return stats::median(std::move(some));
}

std::optional<FirstAndRepeated> cached_in(const record::Case& result, std::size_t process) {
  stats::Values firsts, repeats;
  std::size_t slow = 0;
  for (const auto& sentence : result.sentences) {
    if (process >= sentence.first_calls.size() || sentence.samples[process].empty()) continue;
    const double first = firsts.emplace_back(in_ns(sentence.first_calls[process]));
    const double repeated = repeats.emplace_back(rough_median(sentence.samples[process]));
    slow += first > std::max(kCachedRatio * repeated, kShortestCachedNs) ? 1 : 0;
  }
  if (2 * slow <= firsts.size()) return std::nullopt;
  return FirstAndRepeated{stats::geometric_mean(firsts), stats::geometric_mean(repeats)};
}

/// Zero unless each third was slower than the one before. Empty where the passes are too few.
std::optional<double> climb_in(const record::Case& result, std::size_t process) {
  std::array<stats::Values, 3> thirds;
  for (const auto& sentence :
       std::span(result.sentences).first(std::min(result.sentences.size(), kMostInputsForClimb))) {
    const std::span samples = sentence.samples[process];
    const auto size = samples.size() / 3;
    if (size == 0 || size * result.sentences.size() < 2) return std::nullopt;
    for (std::size_t third = 0; third < 3; ++third)
      thirds[third].push_back(rough_median(samples.subspan(third * (samples.size() - size) / 2, size)));
  }
  if (thirds[0].empty()) return std::nullopt;
  const double early = stats::geometric_mean(thirds[0]);
  const double middle = stats::geometric_mean(thirds[1]);
  const double late = stats::geometric_mean(thirds[2]);
  const double step = (late - early) / 5;
  return late - early > *kLatency.floor && middle > early + step && middle < late - step ? late / early - 1 : 0;
}

}  // namespace

std::optional<FirstAndRepeated> cached_answers(const record::Case& result) {
  std::vector<FirstAndRepeated> found;
  for (std::size_t process = 0; process < result.processes.size(); ++process) {
    if (const auto times = cached_in(result, process)) found.push_back(*times);
  }
  if (found.empty()) return std::nullopt;
  found.front().outlives_process = 2 * found.size() <= result.processes.size();
  return found.front();
}

std::optional<FirstAndRepeated> cached_prompts(const record::Case& result) {
  constexpr double kRatio = 2;
  constexpr double kLeastSavedNs = 2e6;
  stats::Values firsts, repeats;
  std::size_t slow = 0;
  for (const auto& sentence : result.sentences) {
    const auto& times = sentence.generation;
    if (!times.contains(protocol::kFirstTokenWhenNew) || !times.contains("first_token")) continue;
    const auto& when_new = times.at(protocol::kFirstTokenWhenNew);
    if (when_new.empty() || times.at("first_token").empty()) continue;
    // To a running server, a prompt is new only in the first round.
    const double first =
        firsts.emplace_back(is_attached(result.settings) ? in_ns(when_new.front()) : rough_median(when_new));
    const double repeated = repeats.emplace_back(rough_median(times.at("first_token")));
    slow += first > std::max(kRatio * repeated, repeated + kLeastSavedNs) ? 1 : 0;
  }
  if (2 * slow <= firsts.size()) return std::nullopt;
  return FirstAndRepeated{stats::geometric_mean(firsts), stats::geometric_mean(repeats)};
}

std::optional<double> latency_climb(const record::Case& result) {
  const auto climbs = each_process(result, climb_in);
  const double least = climbs.size() < 3 ? kClimbOfFew : kClimb;
  const auto climbing = std::ranges::count_if(climbs, [&](double climb) { return climb > least; });
  return climbing > 0 && 3 * climbing >= 2 * std::ssize(climbs) ? std::optional(stats::median(climbs)) : std::nullopt;
}

}  // namespace wisdom::metrics
