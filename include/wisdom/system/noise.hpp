#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::system {

/// Something about a machine that can make timings vary.
struct NoiseSource {
  std::string name;
  std::optional<bool> noisy;  ///< Empty where the kernel doesn't tell.
  std::string state = "unknown";
  std::string advice;  ///< Empty unless it is noisy.
};

/// For the CPUs with these numbers. Their load is watched during `pause`, and `root` stands for "/".
[[nodiscard]] std::vector<NoiseSource> noise_sources(const std::set<int>& cpus, const std::function<void()>& pause,
                                                     const fs::path& root = "/");

/// For the CPUs that we may use. It takes half a second.
[[nodiscard]] std::vector<NoiseSource> noise_sources();

}  // namespace wisdom::system
