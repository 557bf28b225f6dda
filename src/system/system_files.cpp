#include "wisdom/system/system_files.hpp"

#include <fstream>
#include <sstream>

namespace wisdom::system {
namespace {

/// Our cgroup's folder and those above it, in version 1's tree for `controller` and in version 2's.
/// In a container only the top ones exist, and stand for ours.
std::vector<fs::path> cgroup_folders(const std::string& controller, const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream file(root / "proc/self/cgroup");
  std::string controllers;
  for (std::string id, group; getline(file, id, ':') && getline(file, controllers, ':') && getline(file, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const auto tree = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (auto folder = fs::path(group).relative_path();; folder = folder.parent_path()) {
      folders.push_back(tree / folder);
      if (folder.empty()) break;
    }
  }
  return folders;
}

std::optional<double> quota_of(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (std::ifstream limit(folder / "cpu.max"); limit) {
    limit >> quota >> period;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<std::string> line_after(std::string_view key, const fs::path& file) {
  std::ifstream stream(file);
  for (std::string line; getline(stream, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return std::nullopt;
}

std::optional<std::int64_t> number_after(std::string_view key, const fs::path& file) {
  std::int64_t number = 0;
  return std::istringstream(line_after(key, file).value_or("")) >> number ? std::optional(number) : std::nullopt;
}

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const auto& folder : cgroup_folders("cpu", root)) {
    if (const auto quota = quota_of(folder); quota && (!least || quota < least)) least = quota;
  }
  return least;
}

std::optional<std::int64_t> out_of_memory_kills(const fs::path& root) {
  for (const auto& folder : cgroup_folders("memory", root)) {
    for (const char* file : {"memory.events", "memory.oom_control"}) {
      if (const auto kills = number_after("oom_kill ", folder / file)) return kills;
    }
  }
  return std::nullopt;
}

}  // namespace wisdom::system
