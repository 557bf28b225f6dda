#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "views/pages.hpp"
#include "views/phrases.hpp"
#include "views/profile_tables.hpp"
#include "wisdom/analysis/profile.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

constexpr std::size_t kMostSelfTimes = 25;
constexpr std::size_t kMostPackages = 10;
constexpr std::size_t kMostLayerBars = 12;
constexpr std::size_t kMostSingleLayers = 40;

void add_captioned(Blocks& blocks, Table table, std::string caption) {
  if (table.rows.empty()) return;
  table.caption = std::move(caption);
  blocks.emplace_back(std::move(table));
}

void add_bars(Blocks& blocks, const record::SelfTimes& layers, const record::Inference& inference) {
  if (layers.empty()) return;
  const auto in_a_call = [&](Duration time) {
    return static_cast<double>(time.count()) / static_cast<double>(inference.calls);
  };
  Strips strips;
  double longest = 1;
  for (const auto& layer : std::span(layers).first(std::min(layers.size(), kMostLayerBars))) {
    const double time = in_a_call(layer.time);
    strips.rows.push_back({.name = layer.name,
                           .value = format_ns(time),
                           .detail = fmt::format("{:.1f}%", 100 * time / in_a_call(inference.phase.time)),
                           .bar = stats::Interval{0, time}});
    longest = std::max(longest, time);
  }
  strips.axis = linear_axis("self time in a call", {0, longest}, time_unit(longest));
  blocks.emplace_back(aside("The heaviest layers. A * stands for every number, so such a bar is their sum."));
  blocks.emplace_back(std::move(strips));
}

void add_calls(Blocks& blocks, const record::Inference& inference) {
  blocks.emplace_back(Heading{"Profile: a call of the model"});
  blocks.emplace_back(aside(fmt::format(
      "The mean of {}, {}. A self time leaves out what is listed as called from it, so shares add up.",
      counted(inference.calls, "call"),
      format_ns(static_cast<double>(inference.phase.time.count()) / static_cast<double>(inference.calls)))));
  add_bars(blocks, merge_numbered(inference.layers), inference);
  add_captioned(blocks, call_table("operator", inference.operators, inference, kMostSelfTimes), "By operator");
  add_captioned(blocks, call_table("layer", inference.layers, inference, kMostSingleLayers), "By layer, one by one");
  add_captioned(blocks, call_table("function", inference.phase.functions, inference, kMostSelfTimes),
                "By Python function, sampled");
}

}  // namespace

void add_profile(Blocks& blocks, const AnalyzedCase& entry) {
  if (!entry.result->profile) return;
  const auto& profile = *entry.result->profile;
  blocks.emplace_back(Heading{"Profile: to the first answer"});
  blocks.emplace_back(aside("From one extra process. No other figure on this page comes from it."));
  for (auto& line : profile_key_points(profile, entry.summary)) blocks.emplace_back(std::move(line));
  if (profile.trace_file) {
    blocks.emplace_back(Paragraph{
        fmt::format("Perfetto opens its trace: {}, in the folder of the whole run's results.", *profile.trace_file)});
  }
  add_captioned(blocks, usage_table(profile), "What each stage used");
  add_captioned(blocks, package_table(profile, kMostPackages), "Each package's share of a stage, sampled");
  add_captioned(blocks, function_table(profile, kMostSelfTimes), "The heaviest functions, sampled");
  if (profile.inference) add_calls(blocks, *profile.inference);
}

}  // namespace wisdom::report
