#include "wisdom/report/views/bisection_view.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "render/html.hpp"
#include "views/comparison_tables.hpp"
#include "views/pages.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/report/views/comparison_view.hpp"

namespace wisdom::report {
namespace {

using compare::Bisection;
using compare::format_change;
using compare::Rise;

constexpr double kRiseBarColumns = 20;
constexpr std::size_t kSubjectColumns = 32;

std::string bounds_of(const Rise& rise) {
  return fmt::format("{} to {}", format_change(rise.interval.low), format_change(rise.interval.high));
}

std::string commit_line(const system::Commit& commit) {
  return fmt::format("{:.12} {}", commit.hash, printable(commit.subject));
}

std::string range_of(const Bisection& bisection, std::size_t from, std::size_t to) {
  return fmt::format("{:.12}..{:.12} ({})", bisection.commits[from].hash, bisection.commits[to].hash,
                     counted(to - from, "commit"));
}

std::vector<Paragraph> finding_of(const Bisection& bisection) {
  if (bisection.metric == nullptr) {
    const auto& ends = bisection.comparison->cases.front();
    const bool unclear = ends.verdict == compare::Verdict::inconclusive;
    return {{fmt::format("No commit is named: the bad end is not clearly slower than the good one ({}).", gist(ends)),
             Tone::warning},
            {unclear ? "More pairs may settle it: raise --time-limit, or --processes if you gave that."
                     : "Check the order of the ends and the flags. For a smaller change, lower --threshold."}};
  }
  const auto& steps = bisection.steps;
  const auto size = [&](const Rise& rise) {
    return fmt::format("{} {} ({})", bisection.metric->key, format_change(rise.change), bounds_of(rise));
  };
  const auto whole = size(bisection.measured.front());
  if (const auto* culprit = bisection.culprit()) {
    return {{commit_line(*culprit), Tone::bad},
            {fmt::format("This commit made it slower: {} against its parent. From end to end: {}.", size(steps.front()),
                         whole)}};
  }
  const auto range = range_of(bisection, steps.front().from, steps.back().to);
  const auto all_skipped = [&](const Rise& rise) {
    return rise.from + 1 < rise.to &&
           std::distance(bisection.skipped.upper_bound(rise.from), bisection.skipped.lower_bound(rise.to)) + 1 ==
               static_cast<std::ptrdiff_t>(rise.to - rise.from);
  };
  const auto* how = steps.size() > 1             ? "came in several steps, within"
                    : all_skipped(steps.front()) ? "lies among commits that could not be measured, within"
                                                 : "came bit by bit, or is too slight for this machine's noise, within";
  std::vector<Paragraph> lines{
      {fmt::format("No one commit is named: the slowdown, {}, {} {}.", whole, how, range), Tone::warning}};
  for (const auto& step : std::span(steps).first(steps.size() > 1 ? steps.size() : 0)) {
    lines.push_back({fmt::format(
        "{} at {}", size(step),
        step.from + 1 == step.to ? commit_line(bisection.commits[step.to]) : range_of(bisection, step.from, step.to))});
  }
  return lines;
}

/// The oldest commit first, and those held against the good end before the others.
std::vector<Rise> in_order(const Bisection& bisection) {
  auto rises = bisection.measured;
  std::ranges::stable_sort(rises, {}, [](const Rise& rise) { return std::pair(rise.from, rise.to); });
  return rises;
}

std::string base_of(const Bisection& bisection, const Rise& rise) {
  return rise.from == 0 ? "good" : rise.from + 1 == rise.to ? "parent" : bisection.commits[rise.from].hash.substr(0, 7);
}

Tone tone_of_rise(const Bisection& bisection, const Rise& rise) {
  return bisection.culprit() == &bisection.commits[rise.to] ? Tone::bad : Tone::plain;
}

Table rises_table(const Bisection& bisection) {
  Table table{.columns = {{"commit", Align::left, kSubjectColumns + 8},
                          {"against"},
                          {"pairs"},
                          {std::string(bisection.metric->key)},
                          {"interval", Align::right},
                          {""}}};
  const double largest = std::ranges::max(bisection.measured, {}, &Rise::change).change;
  for (const auto& rise : in_order(bisection)) {
    std::string bar;
    for (auto left = std::lround(kRiseBarColumns * rise.change / largest); left > 0; --left) bar += "█";
    const auto& commit = bisection.commits[rise.to];
    table.add_row({{fmt::format("{:.7} {}", commit.hash, commit.subject)},
                   {base_of(bisection, rise)},
                   count_cell(rise.pairs),
                   number_cell(rise.change, format_change(rise.change)),
                   {bounds_of(rise)},
                   {bar}},
                  tone_of_rise(bisection, rise));
  }
  return table;
}

Strips rises_chart(const Bisection& bisection) {
  Strips strips;
  stats::Interval range;
  for (const auto& rise : in_order(bisection)) {
    const auto& commit = bisection.commits[rise.to];
    strips.rows.push_back(
        {.name = fmt::format("{:.7} {}", commit.hash, clip(commit.subject, 2 * kSubjectColumns)),
         .meaning = fmt::format("against {}, {}", base_of(bisection, rise), counted(rise.pairs, "pair")),
         .value = format_change(rise.change),
         .detail = bounds_of(rise),
         .tone = tone_of_rise(bisection, rise),
         .whisker = rise.interval,
         .point = rise.change});
    range = {std::min(range.low, rise.interval.low), std::max(range.high, rise.interval.high)};
  }
  strips.axis = linear_axis(fmt::format("change of {}", bisection.metric->key), range, {"%", 0.01});
  return strips;
}

std::vector<Paragraph> remarks_of(const Bisection& bisection) {
  std::vector<Paragraph> lines;
  lines.reserve(bisection.skipped.size() + bisection.notes.size() + bisection.warnings.size());
  for (const auto& [at, cause] : bisection.skipped)
    lines.push_back({fmt::format("skipped {:.12}: {}", bisection.commits[at].hash, cause)});
  for (const auto& note : bisection.notes) lines.push_back({"note: " + note});
  for (const auto& warning : bisection.warnings) lines.push_back({"warning: " + warning, Tone::warning});
  return lines;
}

const char* title_of_comparison(const Bisection& bisection) {
  return bisection.metric == nullptr ? "The bad end against the good one" : "That commit against its parent";
}

}  // namespace

Document bisection_view(const Bisection& bisection) {
  Document document;
  for (auto& line : finding_of(bisection)) document.emplace_back(std::move(line));
  if (bisection.metric != nullptr) document.emplace_back(rises_table(bisection));
  if (const auto& comparison = bisection.comparison) {
    document.emplace_back(Heading{title_of_comparison(bisection)});
    append(document, comparison_view(*comparison, 1));
    append(document, comparison_warnings(*comparison, 1));
  }
  for (auto& line : remarks_of(bisection)) document.emplace_back(std::move(line));
  return document;
}

std::string bisection_page(const Bisection& bisection) {
  Page page{.title = bisection.culprit() != nullptr ? "The commit that made it slower" : "No commit is named",
            .subtitle = range_of(bisection, 0, bisection.commits.size() - 1),
            .blocks = {KeyPoints{finding_of(bisection)}},
            .footer = "Measured by wisdom-bench"};
  auto& blocks = page.blocks;
  if (bisection.metric != nullptr) {
    blocks.insert(blocks.end(),
                  {Heading{"What was measured"},
                   aside("The oldest commit first. The diamond is the likeliest change, and the line its interval."),
                   rises_chart(bisection)});
  }
  for (auto& line : remarks_of(bisection)) blocks.emplace_back(std::move(line));
  if (bisection.comparison) {
    blocks.emplace_back(Heading{title_of_comparison(bisection)});
    add_changes(blocks, bisection.comparison->cases.front());
  }
  return to_html(page);
}

}  // namespace wisdom::report
