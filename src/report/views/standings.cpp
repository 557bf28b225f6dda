#include "views/standings.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/case_cells.hpp"
#include "views/phrases.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

std::map<const AnalyzedCase*, Sign> signs_for(const Standings& standings, const Entries& shown, const Metric& metric) {
  std::map<const AnalyzedCase*, Sign> signs;
  for (const auto& contest : standings.contests.contests) {
    if (contest.size() < 2 || std::ranges::count(shown, contest.front()) == 0) continue;
    const auto [ranked, leaders] = placing(contest, metric);
    // A tie of all tells nothing.
    for (std::size_t at = 0; at < leaders && leaders < ranked.size(); ++at)
      signs[ranked[at]] = leaders == 1 ? Sign::best : Sign::near_best;
  }
  return signs;
}

void add_ranked_figure(Table& table, const Standings& standings, const Entries& entries, const Metric& metric,
                       std::string name) {
  if (std::ranges::none_of(entries, [&](const auto* entry) { return entry->figure(metric).has_value(); })) return;
  auto signs =
      metric.group != Group::calls ? signs_for(standings, entries, metric) : std::map<const AnalyzedCase*, Sign>();
  table.add_column({.name = std::move(name), .align = Align::right, .unit = metric.units().column}, entries,
                   [&](const AnalyzedCase* entry) {
                     if (entry->result->failure) return gap_cell("", "–");
                     if (!entry->figure(metric))
                       return gap_cell(metric.fewest_calls > 0 ? "too few calls" : "not measured");
                     auto cell = figure_cell(*entry, metric);
                     cell.sign = signs[entry];
                     if (cell.sign == Sign::best) cell.tone = Tone::good;
                     return cell;
                   });
}

void add_agreement(Table& table, const Standings& standings, const Entries& entries) {
  std::set<const record::Case*> references;
  for (const auto& alternative : standings.alternatives) {
    if (!measure_text(alternative.agreement).empty()) references.insert(alternative.reference);
  }
  if (references.empty()) return;
  table.add_column({"agreement"}, entries, [&](const AnalyzedCase* entry) {
    const auto* alternative = standings.alternative_of(*entry);
    if (entry->result->failure) return gap_cell("", "–");
    if (alternative == nullptr) return Cell{references.contains(entry->result) ? "the reference" : "not compared"};
    const auto text = measure_text(alternative->agreement);
    auto cell = toned_cell(
        {text.empty() ? "not compared" : text, alternative->agreement.differing > 0 ? Tone::warning : Tone::plain});
    if (references.size() > 1) cell.below = {aside("with " + standings.analyzed.entry_of(alternative->reference).name)};
    return cell;
  });
}

/// Medians don't add up, so the stages share the bar as they share their own sum.
Strips stage_bars(const Entries& ok, std::vector<Key>& legend) {
  Strips strips;
  std::map<protocol::Stage, std::set<std::string>> named;
  double longest = 0;
  for (const auto* entry : ok) {
    const auto total = entry->figure(kFirstAnswer);
    auto& strip =
        strips.rows.emplace_back(Strip{.name = entry->name, .value = total ? format_ns(total->median) : "not timed"});
    if (!total) continue;
    double sum = 0, start = 0;
    for (const auto& [stage, estimate] : entry->summary.stages) sum += estimate.median;
    for (const auto& [stage, estimate] : entry->summary.stages) {
      const auto length = total->median * estimate.median / sum;
      const auto words = stage_name(stage, *entry->result);
      strip.parts.push_back({static_cast<std::size_t>(stage),
                             {start, start + length},
                             fmt::format("{}: {}", words, format_ns(estimate.median))});
      if (estimate.median >= 0.01 * sum) named[stage].insert(words);
      start += length;
    }
    longest = std::max(longest, total->median);
  }
  for (const auto& [stage, words] : named)
    legend.push_back({static_cast<std::size_t>(stage), fmt::format("{}", fmt::join(words, ", or "))});
  if (longest == 0) return {};
  strips.axis = linear_axis("time to first answer", {0, longest}, time_unit(longest));
  return strips;
}

Strips figure_marks(const Standings& standings, const Entries& ok, const Metric& metric) {
  Strips strips;
  stats::Values values;
  for (const auto* entry : ok) {
    const auto figure = *entry->figure(metric);
    strips.rows.push_back(
        {.name = entry->name, .value = metric.text(figure.median), .whisker = figure.interval, .point = figure.median});
    values.push_back(figure.median);
    if (figure.interval) values.push_back(figure.interval->high);
  }
  strips.axis =
      fitting_axis(name_for(metric, standings.analyzed.run->cases), values, metric.is_time() ? time_unit : no_unit);
  return strips;
}

}  // namespace

Standings::Standings(const AnalyzedRun& run)
    : analyzed(run), contests(find_contests(run)), alternatives(find_alternatives(run)) {}

const Alternative* Standings::alternative_of(const AnalyzedCase& entry) const {
  const auto found = std::ranges::lower_bound(alternatives, entry.result, {}, &Alternative::result);
  return found != alternatives.end() && found->result == entry.result ? &*found : nullptr;
}

Contest Standings::ranked(std::size_t most) const {
  Contest entries;
  const auto each = analyzed.entries.size() <= most
                        ? most
                        : std::max<std::size_t>(most / std::max<std::size_t>(contests.contests.size(), 1), 1);
  for (const auto& contest : contests.contests)
    entries.insert(entries.end(), contest.begin(),
                   contest.begin() + static_cast<std::ptrdiff_t>(std::min(each, contest.size())));
  for (const auto& entry : analyzed.entries) {
    if (!entry.figure(kLatency)) entries.push_back(&entry);
  }
  entries.resize(std::min(entries.size(), most));
  return entries;
}

Table ranked_table(const Standings& standings, std::size_t most) {
  const auto entries = standings.ranked(most);
  Table table;
  table.add_column({"case"}, entries,
                   [](const AnalyzedCase* entry) { return Cell{.text = entry->name, .link = link_to(*entry)}; });
  const auto add = [&](const Metric* metric, std::string_view name) {
    add_ranked_figure(table, standings, entries, *metric, std::string(name));
  };
  for (const auto* key : {"first_token", "later_token"})
    add(metrics::find_metric(key), metrics::find_metric(key)->brief());
  add(&kFirstAnswer, "first answer");
  add(&kLoad, "load");
  add(&kLatency, "median");
  add(metrics::find_metric("p95"), "p95");
  add(&kThroughput, "inputs/s");
  add(&kMemory, "memory");
  add(&kGpuMemory, kGpuMemory.brief());
  for (const auto* metric : metrics::shown_in({Group::score})) add(metric, metric->brief());
  add_agreement(table, standings, entries);
  table.add_column({"status"}, entries, [](const AnalyzedCase* entry) {
    const auto& result = *entry->result;
    if (result.failure) return figure_cell(*entry, kLatency);
    return Cell{result.attempts.empty() ? "" : fmt::format("ok at attempt {}", result.attempts.size() + 1)};
  });
  table.drop_empty_columns();
  if (const auto status = table.find("status")) {
    for (auto& cell : table.columns[*status].cells) cell.text = cell.text.empty() ? "ok" : cell.text;
  }
  for (std::size_t at = 0; const auto* entry : entries) {
    if (entry->result->failure) table.rows[at].tone = failed_unexpectedly(*entry->result) ? Tone::bad : Tone::quiet;
    ++at;
  }
  if (const auto all = standings.analyzed.entries.size(); entries.size() < all)
    table.notes = {
        fmt::format("These are {} of {} cases: the best at each work. The workbook has all.", entries.size(), all)};
  return table;
}

void add_standings(Blocks& blocks, const Standings& standings, std::size_t most) {
  auto ok = standings.ranked(most);
  std::erase_if(ok, [](const AnalyzedCase* entry) { return !entry->figure(kLatency); });
  const auto& figures = standings.contests.figures;
  if (!ok.empty()) {
    Panels chart{.caption = "A diamond is a median, and its line the 95% interval."};
    if (auto stages = stage_bars(ok, chart.legend); !stages.rows.empty()) chart.panels.push_back(std::move(stages));
    for (const auto* metric : figures | std::views::reverse)
      chart.panels.push_back(figure_marks(standings, ok, *metric));
    blocks.emplace_back(std::move(chart));
  }
  auto table = ranked_table(standings, most);
  std::erase_if(table.columns, [&](const Column& column) {
    return column.name == "load" || (column.name == "inputs/s" && figures.front() != &kThroughput);
  });
  table.notes.push_back(fmt::format(
      "★ is clearly the best, and ≈ too close to it to tell. \"Median\" is the usual time of {} once loaded, and 95 of "
      "100 calls take at most \"p95\".{}",
      figures.front() == &kThroughput ? "a whole batch" : "a call",
      table.find("agreement")
          ? " Agreement says how near the answers are to those of the reference: a cosine of 1 means the same."
          : ""));
  blocks.emplace_back(std::move(table));
}

}  // namespace wisdom::report
