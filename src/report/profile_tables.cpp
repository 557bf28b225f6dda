#include "profile_tables.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/report/phrases.hpp"

namespace wisdom::report {
namespace {

using protocol::Usage;
using record::Phase;
using record::Profile;
using record::SelfTime;
using record::SelfTimes;

/// Python is sampled every 4 ms, so less than a few samples is chance.
constexpr Duration kShortestSampled = std::chrono::milliseconds(10);

double ns(Duration time) { return static_cast<double>(time.count()); }

std::string percent(double share) { return share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share); }

Cell share_cell(double share) { return number_cell(fmt::format("{:.1f}%", 100 * share), share); }

/// In their order, each with its name as it is shown.
std::vector<std::pair<std::string, const Phase*>> stages_of(const Profile& profile) {
  std::vector<std::pair<std::string, const Phase*>> stages;
  for (const auto name : protocol::kStageNames) {
    const auto found = profile.stages.find(std::string(name));
    if (found != profile.stages.end()) stages.emplace_back(spaced(name), &found->second);
  }
  return stages;
}

double total_ns(const Profile& profile) {
  double total = 0;
  for (const auto& [name, phase] : stages_of(profile)) total += ns(phase->time);
  return total;
}

struct Placed {
  std::string stage;
  Duration stage_time{};
  SelfTime entry;
};

std::vector<Placed> heaviest_of_load(const Profile& profile, SelfTimes Phase::* list) {
  std::vector<Placed> all;
  for (const auto& [name, phase] : stages_of(profile)) {
    for (const auto& entry : phase->*list) {
      if (entry.time >= kShortestSampled && phase->time > Duration()) all.push_back({name, phase->time, entry});
    }
  }
  std::ranges::stable_sort(all, std::greater(), [](const Placed& placed) { return placed.entry.time; });
  return all;
}

std::string slowdown(const Profile& profile, const record::Summary& summary) {
  double timed = 0;
  for (const auto& [stage, estimate] : summary.stages) timed += stage == protocol::Stage::resolve ? 0 : estimate.median;
  std::vector<std::string> ratios;
  if (profile.stages.contains("first_inference") && timed > 0) {
    ratios.push_back(fmt::format("{:.2f} times as long to its first answer", total_ns(profile) / timed));
  }
  if (const auto& inference = profile.inference; inference && inference->unprofiled > Duration()) {
    ratios.push_back(
        fmt::format("{:.2f} times as long for a call", ns(inference->phase.time) / ns(*inference->unprofiled)));
  }
  return ratios.empty() ? "" : fmt::format("Against the timed processes, it took {}.", fmt::join(ratios, " and "));
}

}  // namespace

std::vector<Paragraph> profile_lead(const Profile& profile, const record::Summary& summary) {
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

Grid usage_grid(const Profile& profile) {
  struct Counter {
    std::string_view name, meaning;
    std::optional<std::int64_t> Usage::* value;
    Unit (*unit_for)(double);
  };
  constexpr auto kNoUnit = [](double) { return Unit(); };
  static constexpr std::array kCounters{
      Counter{"CPU time", "of all threads", &Usage::cpu_ns, time_unit},
      Counter{"read", "without mapped files", &Usage::read_bytes, size_unit},
      Counter{"from disk", "read or mapped", &Usage::disk_bytes, size_unit},
      Counter{"minor faults", "pages found in memory", &Usage::minor_faults, kNoUnit},
      Counter{"major faults", "pages waited for", &Usage::major_faults, kNoUnit},
      Counter{"memory gained", "resident", &Usage::rss_gained_bytes, size_unit},
  };
  Grid grid{.head = {{{"Stage"}, number_head("time")}}};
  for (const auto& counter : kCounters) grid.head.front().push_back(number_head(counter.name, counter.meaning));
  for (const auto& [name, phase] : stages_of(profile)) {
    Cells row{{name}, time_cell(ns(phase->time))};
    for (const auto& counter : kCounters) {
      const auto count = phase->usage.value_or(Usage()).*counter.value;
      const auto value = static_cast<double>(count.value_or(0));
      row.push_back(count ? number_cell(value == 0 ? "0" : counter.unit_for(value).format(value), value)
                          : Cell{.text = "not seen", .tone = Tone::quiet, .align = Align::right});
    }
    grid.add(std::move(row));
  }
  return grid;
}

Grid package_grid(const Profile& profile, std::size_t most) {
  Grid grid{.head = {{{"Python"}, {"by package"}}}};
  auto phases = stages_of(profile);
  if (profile.inference) phases.emplace_back("later calls", &profile.inference->phase);
  for (const auto& [name, phase] : phases) {
    std::vector<std::string> shares;
    for (const auto& package : phase->packages) {
      if (shares.size() == most || package.time < kShortestSampled || phase->time == Duration()) break;
      shares.push_back(fmt::format("{} {}", package.name, percent(ns(package.time) / ns(phase->time))));
    }
    if (!shares.empty()) grid.add({{name}, {fmt::format("{}", fmt::join(shares, ", "))}});
  }
  return grid;
}

Grid function_grid(const Profile& profile, std::size_t most) {
  Grid grid{.head = {{{"Python, by function"}, {"stage"}, number_head("self time"), number_head("of all stages")}}};
  const auto functions = heaviest_of_load(profile, &Phase::functions);
  for (const auto& [stage, stage_time, function] : std::span(functions).first(std::min(functions.size(), most))) {
    grid.add(
        {{function.name}, {stage}, time_cell(ns(function.time)), share_cell(ns(function.time) / total_ns(profile))});
  }
  return grid;
}

Grid call_grid(std::string title, const SelfTimes& times, const record::Inference& inference, std::size_t most) {
  Grid grid{.head = {{{std::move(title)}, number_head("self time"), number_head("share")}}};
  if (times.empty()) return grid;
  const bool has_counts = times.front().count.has_value();
  if (has_counts) grid.head.front().push_back(number_head("runs"));
  const auto calls = static_cast<double>(inference.calls);
  const double total = ns(inference.phase.time);
  double left = total;
  const auto add = [&](std::string name, double time, std::optional<std::int64_t> count) {
    Cells row{{std::move(name)}, time_cell(time / calls), share_cell(time / total)};
    const double runs = static_cast<double>(count.value_or(0)) / calls;
    if (has_counts) row.push_back(count ? number_cell(fmt::format("{:.{}f}", runs, runs < 1 ? 2 : 0), runs) : Cell());
    grid.add(std::move(row));
    left -= time;
  };
  const auto shown = std::min(times.size(), most);
  for (const auto& entry : std::span(times).first(shown)) add(entry.name, ns(entry.time), entry.count);
  double others = 0;
  for (const auto& entry : std::span(times).subspan(shown)) others += ns(entry.time);
  if (others > 0) add(fmt::format("({} more)", times.size() - shown), others, std::nullopt);
  if (left > 0) add("(outside these)", left, std::nullopt);
  return grid;
}

SelfTimes folded(const SelfTimes& layers) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  std::map<std::string, SelfTime> groups;
  for (const auto& layer : layers) {
    // Only a number that stands alone is a place in a list: fc1 and fc2 are different layers.
    std::string pattern;
    for (const char letter : layer.name) {
      const char last = pattern.empty() ? '/' : pattern.back();
      if (is_digit(letter) && last == '*') continue;
      pattern += is_digit(letter) && std::string_view("/. _").find(last) != std::string_view::npos ? '*' : letter;
    }
    const auto [group, is_new] = groups.try_emplace(pattern, layer);
    if (!is_new) group->second = {pattern, std::min(group->second.time, Duration::max() - layer.time) + layer.time};
  }
  SelfTimes times;
  times.reserve(groups.size());
  for (auto& [pattern, group] : groups) times.push_back(std::move(group));
  std::ranges::stable_sort(times, std::greater(), &SelfTime::time);
  return times;
}

}  // namespace wisdom::report
