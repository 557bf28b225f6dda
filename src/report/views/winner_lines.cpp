#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "views/standings.hpp"
#include "wisdom/analysis/case_names.hpp"
#include "wisdom/analysis/winners.hpp"
#include "wisdom/backends/backend.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostTied = 3;

/// How a figure is spoken of.
struct Words {
  std::string wins, is_best, value;  ///< "is the fastest", "the fastest", " for each sentence"
};

Words words_for(const Standings& standings, const Metric& metric) {
  const auto& cases = standings.analyzed.run->cases;
  if (&metric == &kFirstAnswer)
    return {"answers soonest from a fresh start", "the soonest to answer from a fresh start", ""};
  if (&metric == &kThroughput) return {"gets the most done", "the fastest overall", " inputs a second"};
  if (metric.key == "later_token") return {"writes fastest", "the fastest writer", " for each later token"};
  if (metric.key == "first_token")
    return {"begins to write soonest", "the first to begin writing", " to its first token once loaded"};
  const auto noun = cases.front().settings.batch > 1 ? "batch" : input_noun(cases);
  return {"is the fastest", "the fastest", fmt::format(" for each {}", noun)};
}

std::string quoted(const std::string& name) { return fmt::format("“{}”", name); }

std::string value_of(const AnalyzedCase& entry, const Metric& metric) {
  const auto text = metric.text(entry.figure(metric)->median);
  return &metric == &kThroughput ? text.substr(0, text.find('/')) : text;
}

/// "1.42 times as fast as “…” (95% interval 1.31 to 1.55)"
std::string lead_over(const AnalyzedCase& best, const AnalyzedCase& next, const Metric& metric) {
  const auto times = &metric == &kThroughput ? speed_up(next, best, metric) : speed_up(best, next, metric);
  return fmt::format(
      "{:.2f} times as fast as the next, {}{}", times.median, quoted(next.name),
      times.interval ? fmt::format(" (95% interval {:.2f} to {:.2f})", times.interval->low, times.interval->high) : "");
}

std::string outcome_of_contest(const Placing& placed, const Metric& metric, const Words& words) {
  const auto& [ranked, leaders] = placed;
  const auto& best = *ranked.front();
  if (leaders == 1) {
    return fmt::format("{} {}: {}{}, {}.", quoted(best.name), words.wins, value_of(best, metric), words.value,
                       lead_over(best, *ranked[1], metric));
  }
  if (best.result->processes.size() < stats::kFewestForInterval) {
    return fmt::format("No case is clearly {}: {} leads with {}{}, but it takes --processes {} to be sure.",
                       words.is_best, quoted(best.name), value_of(best, metric), words.value,
                       stats::kFewestForInterval);
  }
  std::vector<std::string> tied;
  for (const auto* entry : std::span(ranked).first(std::min(leaders, kMostTied)))
    tied.push_back(
        fmt::format("{} at {}{}", quoted(entry->name), value_of(*entry, metric), tied.empty() ? words.value : ""));
  if (leaders > kMostTied) tied.push_back(fmt::format("{} more", leaders - kMostTied));
  return fmt::format("No case is clearly {}: {} and {} are too close to tell apart.", words.is_best,
                     fmt::join(tied.begin(), tied.end() - 1, ", "), tied.back());
}

/// Of several contests, the way to run that wins the most.
std::string tally_of(const std::vector<Placing>& placings, const Words& words) {
  std::map<std::string, std::size_t> wins;
  for (const auto& [ranked, leaders] : placings) {
    if (leaders > 1) continue;
    ++wins[CaseNames::of(ranked,
                         [](const AnalyzedCase* entry) { return entry->result->id; })(ranked.front()->result->id)];
  }
  const auto what = fmt::format("{} groups of cases that do the same work", placings.size());
  if (wins.empty()) return fmt::format("No case is clearly {} in any of the {}.", words.is_best, what);
  const auto& [name, count] = *std::ranges::max_element(wins, {}, [](const auto& one) { return one.second; });
  if (count == placings.size()) return fmt::format("{} {} in each of the {}.", quoted(name), words.wins, what);
  return fmt::format("{} {} in {} of the {}. Only clear wins count.", quoted(name), words.wins, count, what);
}

std::string range_of(const Standings& standings, const Metric& metric, const Words& words) {
  Contest all;
  for (const auto& contest : standings.contests.contests) all.push_back(contest.front());
  const auto [least, most] =
      std::ranges::minmax(all, {}, [&](const AnalyzedCase* entry) { return entry->figure(metric)->median; });
  if (all.size() == 1)
    return fmt::format("Only {} has figures: {}{}.", quoted(least->name), value_of(*least, metric), words.value);
  return fmt::format(
      "These cases do different work, so none is the winner. They range from {}{} with {} to {} with {}.",
      value_of(*least, metric), words.value, quoted(least->name), value_of(*most, metric), quoted(most->name));
}

bool runs_natively(const AnalyzedCase* entry) {
  const auto& result = *entry->result;
  return !result.settings.worker && backends::named(result.settings.backend).is_native() &&
         result.model.info.architecture != "torchscript";
}

/// What a reader must know before acting on the winner.
void add_caveats(std::vector<Paragraph>& lines, const Standings& standings, const Placing& placed,
                 const Metric& metric) {
  const auto& best = *placed.ranked.front();
  if (const auto* alternative = standings.alternative_of(best);
      alternative != nullptr && alternative->agreement.differing > 0) {
    lines.push_back({fmt::format("But the answers of {} differ from those of {}: {}.", quoted(best.name),
                                 quoted(standings.analyzed.entry_of(alternative->reference).name),
                                 measure_text(alternative->agreement)),
                     Tone::warning});
  }
  auto others = placed.ranked;
  if (!runs_natively(&best) || std::erase_if(others, runs_natively) == placed.ranked.size()) return;
  const std::string reference = "Native is wisdom-bench's own engine (--backend libtorch), for reference.";
  if (others.size() == 1) return lines.push_back({reference});
  const auto keeps_answers = [&](const AnalyzedCase* entry) {
    const auto* alternative = standings.alternative_of(*entry);
    return alternative == nullptr || alternative->agreement.differing == 0;
  };
  const auto& leader = *others.front();
  auto text = fmt::format("{} Of what you can deploy, {} leads with {}", reference, quoted(leader.name),
                          value_of(leader, metric));
  if (!keeps_answers(&leader)) {
    text += fmt::format(", though its answers differ ({})", measure_text(standings.alternative_of(leader)->agreement));
    if (const auto same = std::ranges::find_if(others, keeps_answers); same != others.end())
      text += fmt::format("; {} keeps them, with {}", quoted((*same)->name), value_of(**same, metric));
  }
  lines.push_back({text + '.'});
}

}  // namespace

std::vector<Paragraph> winner_lines(const Standings& standings) {
  const auto& [contests, ranking_figures] = standings.contests;
  std::vector<Paragraph> lines;
  if (contests.empty()) return lines;
  auto figures = ranking_figures;
  figures.push_back(&kFirstAnswer);
  for (const auto* metric : figures) {
    const auto words = words_for(standings, *metric);
    std::vector<Placing> placings;
    for (const auto& contest : contests) {
      if (auto placed = placing(contest, *metric); placed.ranked.size() > 1) placings.push_back(std::move(placed));
    }
    const bool leads = metric == figures.front();
    if (placings.empty() && !leads) continue;
    auto text = placings.empty()       ? range_of(standings, *metric, words)
                : placings.size() == 1 ? outcome_of_contest(placings.front(), *metric, words)
                                       : tally_of(placings, words);
    if (placings.size() == 1 && contests.size() > 1 && leads)
      text += " The cases that do other work are not ranked with these.";
    lines.push_back({std::move(text), leads ? Tone::strong : Tone::plain});
    if (leads && placings.size() == 1) add_caveats(lines, standings, placings.front(), *metric);
  }
  return lines;
}

}  // namespace wisdom::report
