#include "views/profile_tables.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/phrases.hpp"
#include "wisdom/analysis/profile.hpp"

namespace wisdom::report {

using namespace analysis;

namespace {

using protocol::Usage;
using record::Phase;
using record::Profile;
using record::SelfTimes;

double ns(Duration time) { return static_cast<double>(time.count()); }

std::string percent(double share) { return share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share); }

Cell share_cell(double share) { return number_cell(share, fmt::format("{:.1f}%", 100 * share)); }

std::string slowdown(const Profile& profile, const metrics::Summary& summary) {
  const auto [first_answer, call] = profiling_overhead(profile, summary);
  std::vector<std::string> ratios;
  if (first_answer) ratios.push_back(fmt::format("{:.2f} times as long to its first answer", *first_answer));
  if (call) ratios.push_back(fmt::format("{:.2f} times as long for a call", *call));
  return ratios.empty() ? "" : fmt::format("Against the timed processes, it took {}.", fmt::join(ratios, " and "));
}

}  // namespace

std::vector<Paragraph> profile_key_points(const Profile& profile, const metrics::Summary& summary) {
  std::vector<Paragraph> lines;
  if (profile.failure) {
    lines.push_back({"The timings stand, but the profiled process failed " + *profile.failure, Tone::warning});
  }
  for (const auto& [stage, stage_time, activity] : heaviest_of_load(profile, &Phase::activities)) {
    const double share = ns(activity.time) / total_ns(profile);
    lines.push_back(
        {fmt::format("{}: {}, which is {} of {} and {} of all stages.", activity.name, format_duration(activity.time),
                     percent(ns(activity.time) / ns(stage_time)), stage, percent(share))});
  }
  if (auto text = slowdown(profile, summary); !text.empty()) lines.push_back({std::move(text)});
  for (const auto& note : profile.notes) lines.push_back({"note: " + note});
  return lines;
}

Table usage_table(const Profile& profile) {
  struct Counter {
    const char *name, *meaning;
    std::optional<std::int64_t> Usage::* value;
    Unit (*unit_for)(double);
  };
  static constexpr std::array kCounters{
      Counter{"CPU time", "of all threads", &Usage::cpu_ns, time_unit},
      Counter{"read", "without mapped files", &Usage::read_bytes, size_unit},
      Counter{"from disk", "read or mapped", &Usage::disk_bytes, size_unit},
      Counter{"minor faults", "pages found in memory", &Usage::minor_faults, no_unit},
      Counter{"major faults", "pages waited for", &Usage::major_faults, no_unit},
      Counter{"memory gained", "resident", &Usage::rss_gained_bytes, size_unit},
  };
  const auto stages = stages_of(profile);
  Table table;
  table.add_column({"Stage"}, stages, [](const auto& stage) { return Cell{stage.first}; });
  table.add_column({"time"}, stages, [](const auto& stage) { return time_cell(ns(stage.second->time)); });
  for (const auto& counter : kCounters) {
    table.add_column({.name = counter.name, .align = Align::right, .meaning = counter.meaning}, stages,
                     [&](const auto& stage) {
                       const auto count = stage.second->usage.value_or(Usage()).*counter.value;
                       if (!count) return Cell{"not seen", Gap{"not seen"}, Tone::quiet};
                       return Cell{*count == 0 ? "0" : "", Number{static_cast<double>(*count), counter.unit_for}};
                     });
  }
  return table;
}

Table package_table(const Profile& profile, std::size_t most) {
  Table table{.columns = {{"Python"}, {"by package"}}};
  auto phases = stages_of(profile);
  if (profile.inference) phases.emplace_back("later calls", &profile.inference->phase);
  for (const auto& [name, phase] : phases) {
    std::vector<std::string> shares;
    for (const auto& package : phase->packages) {
      if (shares.size() == most || package.time < kShortestSampled || phase->time == Duration()) break;
      shares.push_back(fmt::format("{} {}", package.name, percent(ns(package.time) / ns(phase->time))));
    }
    if (!shares.empty()) table.add_row({{name}, {fmt::format("{}", fmt::join(shares, ", "))}});
  }
  return table;
}

Table function_table(const Profile& profile, std::size_t most) {
  Table table{.columns = {{"Python, by function"}, {"stage"}, {"self time"}, {"of all stages"}}};
  const auto functions = heaviest_of_load(profile, &Phase::functions);
  for (const auto& [stage, stage_time, function] : std::span(functions).first(std::min(functions.size(), most))) {
    table.add_row(
        {{function.name}, {stage}, time_cell(ns(function.time)), share_cell(ns(function.time) / total_ns(profile))});
  }
  return table;
}

Table call_table(std::string title, const SelfTimes& times, const record::Inference& inference, std::size_t most) {
  Table table{.columns = {{std::move(title)}, {"self time"}, {"share"}}};
  if (times.empty()) return table;
  const bool has_counts = times.front().count.has_value();
  if (has_counts) table.columns.push_back({"runs"});
  const auto calls = static_cast<double>(inference.calls);
  const double total = ns(inference.phase.time);
  double left = total;
  const auto add = [&](std::string name, double time, std::optional<std::int64_t> count) {
    std::vector<Cell> row{{std::move(name)}, time_cell(time / calls), share_cell(time / total)};
    const double runs = static_cast<double>(count.value_or(0)) / calls;
    if (has_counts) row.push_back(count ? number_cell(runs, fmt::format("{:.{}f}", runs, runs < 1 ? 2 : 0)) : Cell());
    table.add_row(std::move(row));
    left -= time;
  };
  const auto shown = std::min(times.size(), most);
  for (const auto& entry : std::span(times).first(shown)) add(entry.name, ns(entry.time), entry.count);
  double others = 0;
  for (const auto& entry : std::span(times).subspan(shown)) others += ns(entry.time);
  if (others > 0) add(fmt::format("({} more)", times.size() - shown), others, std::nullopt);
  if (left > 0) add("(outside these)", left, std::nullopt);
  return table;
}

}  // namespace wisdom::report
