#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/protocol/profile.hpp"

namespace wisdom::record {

/// The time in something, less that in what it called, so that the entries of a list add up.
struct SelfTime {
  std::string name;
  Duration time{};
  std::optional<std::int64_t> count;  ///< How often it ran, unless it was sampled.
};

/// The heaviest first. A long one lacks its lightest entries.
using SelfTimes = std::vector<SelfTime>;

inline constexpr std::size_t kMostLayers = 2000, kMostOperators = 100, kMostFunctions = 30;

/// Layers whose paths differ only in their numbers become one: "layer */attention".
[[nodiscard]] SelfTimes merge_numbered(const SelfTimes& layers);

/// A stage of the profiled process, or its profiled calls together.
struct Phase {
  Duration time{};
  std::optional<protocol::Usage> usage;
  SelfTimes activities, packages, functions;  ///< Of Python. An activity is a known cost, such as "imports".
};

struct Inference {
  Phase phase;
  std::size_t calls = 0;
  std::optional<Duration> unprofiled;  ///< What the same calls take by the timed processes' medians.
  SelfTimes layers;                    ///< Each named by its path: "layer 0/attention".
  SelfTimes operators;
};

/// From one more process, which no other figure of the case comes from.
struct Profile {
  std::optional<std::string> failure;
  std::map<std::string, Phase> stages;  ///< By the stage's name.
  std::optional<Inference> inference;
  std::vector<std::string> notes;
  std::optional<std::string> trace_file;  ///< Within the folder of results.
};

}  // namespace wisdom::record
