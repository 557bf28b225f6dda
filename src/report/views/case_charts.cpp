#include <algorithm>

#include <fmt/format.h>

#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/samples.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostDots = 100;
constexpr std::size_t kMostPoints = 300;
constexpr std::size_t kBins = 50;

Strip strip_of(std::string_view name, std::string_view meaning, const stats::Estimate& estimate,
               Unit (*unit_for)(double) = time_unit) {
  const auto cell = estimate_cell(estimate, unit_for);
  return {std::string(name), std::string(meaning), cell.shown(),
          estimate.interval ? cell.number()->interval_text() : "no interval"};
}

Plot distribution(const AnalyzedCase& entry) {
  const auto times = metrics::call_latencies(*entry.result);
  const auto& calls = *entry.summary.calls;
  Plot plot{.title = "How long each call took", .x = fitting_axis("latency", times, time_unit)};
  stats::Values counts(kBins);
  for (const double time : times) ++counts[std::min(static_cast<std::size_t>(plot.x.share(time) * kBins), kBins - 1)];
  for (double bin = 0; const double count : counts) {
    if (count > 0) plot.bins.push_back({{plot.x.value_at(bin / kBins), plot.x.value_at((bin + 1) / kBins)}, count});
    ++bin;
  }
  plot.y = linear_axis("calls", {0, std::ranges::max(counts)}, {}, 1);
  plot.caption =
      fmt::format("Of {}, half took at most {}", counted(calls.count, "timed call"), format_ns(calls.median));
  plot.caption += ". No outlier is left out.";
  return plot;
}

std::optional<Plot> latency_by_tokens(const AnalyzedCase& entry) {
  const std::span sentences = entry.result->sentences;
  const auto batch = static_cast<std::size_t>(entry.result->settings.batch);
  const auto stride = batch * (sentences.size() / batch / kMostPoints + 1);
  Series series;
  stats::Values lengths;
  for (std::size_t first = 0; first < sentences.size(); first += stride) {
    std::size_t tokens = 0;
    // A short last batch is filled from the start.
    for (std::size_t at = first; at < first + std::min(batch, sentences.size()); ++at)
      tokens = std::max(tokens, sentences[at % sentences.size()].answer.tokens());
    if (tokens == 0) continue;
    const auto& latency = *entry.summary.sentences[first].latency;
    series.points.push_back({lengths.emplace_back(tokens), latency.median, latency.interval,
                             fmt::format("{}: {}", input_text(sentences[first], 40), format_ns(latency.median)), true});
  }
  if (lengths.empty() || std::ranges::min(lengths) == std::ranges::max(lengths)) return std::nullopt;
  return Plot{"Latency against length",
              fmt::format("A token is a word or a piece of one. Each mark is {}, with any 95% interval as a line.{}",
                          batch > 1 ? "a batch, placed by its longest sentence" : "a sentence",
                          stride > batch ? fmt::format(" One in {} is drawn.", stride / batch) : ""),
              fitting_axis("length (tokens)", lengths, no_unit),
              fitting_axis("latency", heights({series}), time_unit),
              {series}};
}

Table calls_table(const AnalyzedCase& entry) {
  Table table{.columns = {{"figure"}, {"value", Align::right}}};
  for (const auto* metric : metrics::shown_in({Group::calls})) {
    const auto figure = entry.figure(*metric);
    if (!figure && metric->fewest_calls == 0) continue;
    const auto too_few = fmt::format("takes {} calls", metric->fewest_calls);
    table.add_row({{.text = std::string(metric->name), .below = {aside(metric->meaning)}},
                   figure ? estimate_cell(*figure, metric->units().suiting) : gap_cell(too_few, too_few)});
  }
  return table;
}

}  // namespace

void add_waterfall(Blocks& blocks, const AnalyzedCase& entry) {
  const auto& summary = entry.summary;
  if (summary.stages.empty()) return;
  Strips strips;
  const auto add_total = [&](const Metric& metric, std::string_view meaning) {
    const auto total = entry.figure(metric);
    if (!total) return;
    auto& strip = strips.rows.emplace_back(strip_of(metric.name, meaning, *total));
    strip.tone = Tone::strong;
    strip.bar = {0, total->median};
  };
  double sum = 0;
  for (const auto& [stage, estimate] : summary.stages) sum += estimate.median;
  double start = 0;
  for (const auto& [stage, estimate] : summary.stages) {
    if (stage == protocol::Stage::first_inference) add_total(kLoad, "all the stages above");
    auto& strip = strips.rows.emplace_back(
        strip_of(stage_name(stage, *entry.result), meaning_of(stage, *entry.result), estimate));
    if (estimate.median > 0.01 * sum) strip.name += fmt::format(" · {:.0f}%", 100 * estimate.median / sum);
    strip.bar = {start, start + estimate.median};
    for (const auto& [step, time] : steps_of(summary, stage)) {
      const auto meaning = fmt::format("part of {}", name_of(stage));
      auto& part = strips.rows.emplace_back(strip_of("↳ " + step, meaning, time));
      part.tone = Tone::quiet;
      part.bar = {start, start + std::min(time.median, estimate.median)};
    }
    start += estimate.median;
  }
  add_total(kFirstAnswer, "load and the first inference");
  const double end = std::max(sum, summary.of(kFirstAnswer)->median);
  strips.axis = linear_axis("time since the start", {0, end}, time_unit(end));
  blocks.insert(blocks.end(),
                {Heading{"Where the time goes before the first answer"},
                 aside("Each stage's median, with its 95% interval below it. The totals are summed in each process, so "
                       "the medians need not add up to them. A stage that this back end doesn't have isn't listed."),
                 std::move(strips)});
}

void add_processes(Blocks& blocks, const AnalyzedCase& entry) {
  const auto& result = *entry.result;
  blocks.insert(
      blocks.end(),
      {Heading{is_attached(result.settings) ? "How much the rounds differ" : "How much the processes differ"},
       aside(fmt::format("Each dot is a {}{}, the first at the top. The diamond is their median. "
                         "The band, from 6 processes on, is its 95% interval: where the median of many more "
                         "would lie.",
                         sample_noun(result),
                         result.processes.size() > kMostDots ? fmt::format(" among the first {}", kMostDots) : ""))});
  for (const auto* metric : {&kFirstAnswer, &kLatency, &kMemory}) {
    auto values = metric->values(result);
    const auto estimate = entry.figure(*metric);
    if (!estimate) continue;
    const auto unit = metric->units().suiting(estimate->median);
    const auto [least, most] = std::ranges::minmax(values);
    const auto name = name_for(*metric, {&result, 1});
    auto strip = strip_of(name, "", *estimate, metric->units().suiting);
    strip.bar = estimate->interval;
    strip.point = estimate->median;
    strip.dots = std::move(values);
    strip.dots.resize(std::min(strip.dots.size(), kMostDots));
    // At least a tenth to either side, so that a slight spread looks slight.
    const stats::Interval range{std::min(least, 0.9 * estimate->median), std::max(most, 1.1 * estimate->median)};
    blocks.emplace_back(Strips{linear_axis(name, range, unit), {std::move(strip)}});
  }
}

void add_latency_plots(Blocks& blocks, const AnalyzedCase& entry) {
  Plots plots{{distribution(entry)}};
  if (auto plot = latency_by_tokens(entry)) plots.plots.push_back(std::move(*plot));
  blocks.insert(blocks.end(), {Heading{"Once it is loaded"}, std::move(plots), calls_table(entry)});
}

}  // namespace wisdom::report
