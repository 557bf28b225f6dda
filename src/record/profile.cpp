#include "wisdom/record/profile.hpp"

#include <algorithm>
#include <functional>

namespace wisdom::record {

SelfTimes merge_numbered(const SelfTimes& layers) {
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

}  // namespace wisdom::record
