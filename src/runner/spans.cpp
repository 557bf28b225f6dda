#include "wisdom/runner/spans.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/protocol/stage.hpp"

namespace wisdom::runner {
namespace {

using protocol::Span;

constexpr std::size_t kLongestPath = 300;

struct Nested {
  Span span;
  Duration self{};
  std::optional<std::size_t> parent;
};

Duration end_of(const Span& span) { return *span.start + span.time; }

/// Each after its parent. Those without a start stand alone.
std::vector<Nested> nest(Spans spans) {
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return std::pair(span.start, -span.time); });
  std::vector<Nested> nested;
  nested.reserve(spans.size());
  std::optional<std::size_t> open;
  for (auto& span : spans) {
    while (open && end_of(nested[*open].span) <= *span.start) open = nested[*open].parent;
    if (open) {
      span.time = std::min(span.time, end_of(nested[*open].span) - *span.start);
      nested[*open].self -= span.time;
    }
    const auto time = span.time;
    nested.push_back({std::move(span), time, open});
    if (nested.back().span.start) open = nested.size() - 1;
  }
  return nested;
}

bool is_part(const Nested& entry) {
  return !entry.parent && std::ranges::count(protocol::kPartNames, entry.span.name) > 0;
}

/// Exactly, so that rounding never moves a span out of its parent.
std::string microseconds(Duration time) { return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000); }

/// Spans must be longer than this for at most `most` to remain. A parent is never shorter than its child.
Duration longest_left_out(const std::vector<Track>& tracks, std::size_t most) {
  std::vector<Duration> times;
  for (const auto& track : tracks) std::ranges::transform(track.spans, std::back_inserter(times), &Span::time);
  if (times.size() <= most) return {};
  const auto cut = times.begin() + static_cast<std::ptrdiff_t>(most);
  std::ranges::nth_element(times, cut, std::greater());
  return *cut;
}

}  // namespace

void Tally::add(const std::string& name, Duration time, std::optional<std::int64_t> count) {
  auto& entry = entries_[name];
  entry.name = name;
  entry.time = std::min(entry.time + time, kLongestDuration);
  if (count) entry.count = entry.count.value_or(0) + *count;
}

record::SelfTimes Tally::heaviest(std::size_t most) const {
  record::SelfTimes times;
  for (const auto& [name, entry] : entries_) {
    if (entry.time > Duration()) times.push_back(entry);
  }
  std::ranges::stable_sort(times, std::greater(), &record::SelfTime::time);
  times.resize(std::min(times.size(), most));
  return times;
}

Tally operator_times(Spans operators) {
  Tally tally;
  for (const auto& [span, self, parent] : nest(std::move(operators))) tally.add(span.name, self, span.count);
  return tally;
}

Tally layer_times(Spans layers, const Spans& parts) {
  Tally tally;
  if (layers.empty()) return tally;
  layers.insert(layers.begin(), parts.begin(), parts.end());
  auto nested = nest(std::move(layers));
  for (auto& entry : nested) {
    auto& name = entry.span.name;
    if (entry.parent && !is_part(nested[*entry.parent])) {
      name = fmt::format("{}/{}", nested[*entry.parent].span.name, name);
      if (name.size() > kLongestPath) name = clip(name, kLongestPath);
    }
    if (!is_part(entry) || name != "forward") tally.add(name, entry.self);
  }
  return tally;
}

std::string to_trace(const std::string& title, std::vector<Track> tracks, Clock::time_point origin, std::size_t most) {
  const auto zero = origin.time_since_epoch();
  for (auto& track : tracks) std::erase_if(track.spans, [&](const Span& span) { return span.start < zero; });
  const auto too_short = longest_left_out(tracks, most);
  std::string text = R"({"displayTimeUnit":"ns","traceEvents":[)";
  auto out = std::back_inserter(text);
  const auto name = too_short > Duration()
                        ? fmt::format("{} (without spans of {} or less)", title, format_duration(too_short))
                        : title;
  fmt::format_to(out,
                 "\n"
                 R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":{}}}}})",
                 dump_json(name));
  for (int row = 2; auto& track : tracks) {
    if (track.spans.empty()) continue;
    fmt::format_to(out,
                   ",\n"
                   R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                   row, dump_json(track.name));
    for (const auto& [span, self, parent] : nest(std::move(track.spans))) {
      if (span.time <= too_short) continue;
      fmt::format_to(out,
                     ",\n"
                     R"({{"ph":"X","pid":1,"tid":{},"ts":{},"dur":{},"name":{}}})",
                     row, microseconds(*span.start - zero), microseconds(span.time), dump_json(span.name));
    }
    ++row;
  }
  return text + "\n]}\n";
}

}  // namespace wisdom::runner
