#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include "wisdom/core/units.hpp"

/// Processes and their memory, from /proc. Any of them may end while it is read.
namespace wisdom::system {

struct Member {
  pid_t pid = 0;
  pid_t parent = 0;
};

/// Parents before their children.
[[nodiscard]] std::vector<Member> descendants(pid_t pid);

/// The kernel's counters, which cost nothing to read, and count a shared page in each process that maps it.
struct Resident {
  std::uint64_t bytes = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t anonymous_bytes = 0;  ///< Of `bytes`, what is no file's.
};

/// Empty if the process has ended.
[[nodiscard]] std::optional<Resident> resident_memory(pid_t pid);

/// The resident pages that `others` have and `first` hasn't, each counted once, whoever else maps them. It reads their
/// page tables, which takes about 10 ms a gigabyte. Empty if one of them ended meanwhile.
[[nodiscard]] std::optional<std::uint64_t> bytes_beyond(pid_t first, std::span<const pid_t> others);

/// The files that it maps: its program, its libraries, and any data.
[[nodiscard]] std::vector<std::string> mapped_files(pid_t pid);

/// The processor time that they have used, with that of the children which they have reaped.
[[nodiscard]] Duration cpu_time_of(std::span<const Member> members);

/// Whether one of them has a socket that listens on this TCP port.
[[nodiscard]] bool listens_on(std::span<const Member> members, int port);

struct MemoryShares {
  std::uint64_t pss_bytes = 0;      ///< With each page divided among the processes that map it.
  std::uint64_t private_bytes = 0;  ///< In pages that no other process maps.
};

[[nodiscard]] std::optional<MemoryShares> memory_shares(std::span<const Member> members);

}  // namespace wisdom::system
