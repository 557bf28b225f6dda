#include "wisdom/analysis/contests.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "wisdom/analysis/names.hpp"
#include "wisdom/analysis/winners.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::analysis {
namespace {

/// Up to so many, other models are rivals too.
constexpr std::size_t kMostInOneContest = 12;

std::string work_of(const record::Case& result) {
  std::vector<std::string> parts{result.model.info.task.value_or(""),
                                 result.machine ? hardware_name(*result.machine) : ""};
  for (const auto& sentence : result.sentences)
    parts.insert(parts.end(), {sentence.text, sentence.pair.value_or(""), sentence.digest.value_or("")});
  auto workload = workload_of(result.settings);
  for (const char* name : {"length", "candidate-count", "slots", "shape", "input", "max-new-tokens", "min-new-tokens",
                           "beam", "chat", "idle", "cache"})
    parts.push_back(workload[name]);
  return digest(parts);
}

std::vector<Contest> grouped(const Contest& ok, const std::vector<std::string>& works, bool by_model) {
  std::vector<Contest> contests;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t at = 0; const auto* entry : ok) {
    const auto [place, fresh] =
        places.emplace(std::pair(works[at++], by_model ? subject(entry->result->settings) : ""), contests.size());
    (fresh ? contests.emplace_back() : contests[place->second]).push_back(entry);
  }
  return contests;
}

Metrics ranking_figures(const Contest& ok) {
  const auto other_batch = [&](const auto* entry) {
    return entry->result->settings.batch != ok.front()->result->settings.batch;
  };
  if (std::ranges::any_of(ok, other_batch)) return {&kThroughput};
  Metrics figures{metrics::find_metric("later_token"), metrics::find_metric("first_token")};
  std::erase_if(figures, [&](const Metric* metric) {
    return !std::ranges::all_of(ok, [&](const auto* entry) { return entry->figure(*metric).has_value(); });
  });
  return figures.empty() || ok.empty() ? Metrics{&kLatency} : figures;
}

void sort_by(Contest& contest, const Metric& metric) {
  const double sign = metric.direction == metrics::Direction::more_is_better ? -1 : 1;
  std::ranges::stable_sort(contest, {},
                           [&](const AnalyzedCase* entry) { return sign * entry->figure(metric)->median; });
}

}  // namespace

Contests find_contests(const AnalyzedRun& analyzed) {
  Contest ok;
  std::vector<std::string> works;
  for (const auto& entry : analyzed.entries) {
    if (entry.figure(kLatency)) works.push_back(work_of(*ok.emplace_back(&entry)->result));
  }
  Contests found{grouped(ok, works, ok.size() > kMostInOneContest), ranking_figures(ok)};
  if (found.contests.size() == ok.size()) found.contests = grouped(ok, works, false);
  for (auto& contest : found.contests) sort_by(contest, *found.figures.front());
  return found;
}

Placing placing(Contest contest, const Metric& metric) {
  std::erase_if(contest, [&](const AnalyzedCase* entry) { return !entry->figure(metric); });
  if (contest.empty()) return {};
  sort_by(contest, metric);
  const auto beaten = std::stable_partition(contest.begin() + 1, contest.end(), [&](const AnalyzedCase* other) {
    return !clearly_beats(*contest.front(), *other, metric);
  });
  const auto leaders = static_cast<std::size_t>(beaten - contest.begin());
  return {std::move(contest), leaders};
}

}  // namespace wisdom::analysis
