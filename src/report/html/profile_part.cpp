#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "html/pages.hpp"
#include "profile_tables.hpp"

namespace wisdom::report {
namespace {

constexpr std::size_t kMostRows = 25;
constexpr std::size_t kMostPackages = 10;
constexpr std::size_t kMostBars = 12;
constexpr std::size_t kMostSingleLayers = 40;

void add_grid(Blocks& blocks, Grid grid, std::string caption) {
  if (grid.groups.front().rows.empty()) return;
  grid.caption = std::move(caption);
  blocks.emplace_back(std::move(grid));
}

void add_bars(Blocks& blocks, const record::SelfTimes& layers, const record::Inference& inference) {
  if (layers.empty()) return;
  const auto in_a_call = [&](Duration time) {
    return static_cast<double>(time.count()) / static_cast<double>(inference.calls);
  };
  Strips strips;
  double longest = 1;
  for (const auto& layer : std::span(layers).first(std::min(layers.size(), kMostBars))) {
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
  add_bars(blocks, folded(inference.layers), inference);
  add_grid(blocks, call_grid("operator", inference.operators, inference, kMostRows), "By operator");
  add_grid(blocks, call_grid("layer", inference.layers, inference, kMostSingleLayers), "By layer, one by one");
  add_grid(blocks, call_grid("function", inference.phase.functions, inference, kMostRows),
           "By Python function, sampled");
}

}  // namespace

void add_profile(Blocks& blocks, const Entry& entry) {
  if (!entry.result->profile) return;
  const auto& profile = *entry.result->profile;
  blocks.emplace_back(Heading{"Profile: to the first answer"});
  blocks.emplace_back(aside("From one extra process. No other figure on this page comes from it."));
  for (auto& line : profile_lead(profile, entry.summary)) blocks.emplace_back(std::move(line));
  if (profile.trace_file) {
    blocks.emplace_back(Paragraph{
        fmt::format("Perfetto opens its trace: {}, in the folder of the whole run's results.", *profile.trace_file)});
  }
  add_grid(blocks, usage_grid(profile), "What each stage used");
  add_grid(blocks, package_grid(profile, kMostPackages), "Each package's share of a stage, sampled");
  add_grid(blocks, function_grid(profile, kMostRows), "The heaviest functions, sampled");
  if (profile.inference) add_calls(blocks, *profile.inference);
}

}  // namespace wisdom::report
