#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

/// What the kernel tells in /proc and /sys. Containers hide some of it, so each answer may be absent.
namespace wisdom::system {

/// The rest of the file's first line that starts with `key`.
[[nodiscard]] std::optional<std::string> line_after(std::string_view key, const fs::path& file);
[[nodiscard]] std::optional<std::int64_t> number_after(std::string_view key, const fs::path& file);

/// How many CPUs' time our cgroup and those above it allow, if any of them sets a quota.
/// `root` stands for "/".
[[nodiscard]] std::optional<double> cpu_quota(const fs::path& root = "/");

/// How many processes our cgroup has lost for lack of memory.
[[nodiscard]] std::optional<std::int64_t> out_of_memory_kills(const fs::path& root = "/");

}  // namespace wisdom::system
