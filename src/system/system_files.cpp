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

/// In /proc, of a process and its descendants.
std::vector<fs::path> family_folders(int pid) {
  std::vector folders{fs::path("/proc") / std::to_string(pid)};
  for (std::size_t at = 0; at < folders.size(); ++at) {
    std::ifstream children(folders[at] / "task" / folders[at].filename() / "children");
    for (std::string child; children >> child;) folders.push_back(fs::path("/proc") / child);
  }
  return folders;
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

std::uint64_t family_memory_bytes(int pid) {
  std::int64_t sum = 0;
  std::int64_t peak = 0;
  for (const auto& folder : family_folders(pid)) {
    sum += number_after("VmRSS:", folder / "status").value_or(0);
    peak = std::max(peak, number_after("VmHWM:", folder / "status").value_or(0));
  }
  return static_cast<std::uint64_t>(std::max(sum, peak)) * 1024;
}

std::optional<MemoryShares> family_shares(int pid) {
  MemoryShares shares;
  for (const auto& folder : family_folders(pid)) {
    const auto bytes = [&](std::string_view key) {
      return static_cast<std::uint64_t>(number_after(key, folder / "smaps_rollup").value_or(0)) * 1024;
    };
    shares.pss_bytes += bytes("Pss:");
    shares.private_bytes += bytes("Private_Clean:") + bytes("Private_Dirty:");
  }
  return shares.pss_bytes > 0 ? std::optional(shares) : std::nullopt;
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
