#include "wisdom/system/process_tree.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "wisdom/core/files.hpp"

namespace wisdom::system {
namespace {

using ByteCounts = std::map<std::string, std::uint64_t>;

/// From lines such as "VmRSS: 12 kB", by their first word.
ByteCounts read_sizes(pid_t pid, std::string_view file) {
  ByteCounts sizes;
  std::ifstream stream(fmt::format("/proc/{}/{}", pid, file));
  for (std::string line; getline(stream, line);) {
    const auto colon = line.find(':');
    if (line.ends_with(" kB")) sizes[line.substr(0, colon)] = 1024 * std::stoull(line.substr(colon + 1));
  }
  return sizes;
}

/// The resident pages of files and of shared memory, by where they are in the file.
class FilePages {
 public:
  /// Returns the bytes that no process had before.
  std::uint64_t add(pid_t pid) {
    const Descriptor table(open(fmt::format("/proc/{}/pagemap", pid).c_str(), O_RDONLY | O_CLOEXEC));
    std::ifstream maps(fmt::format("/proc/{}/maps", pid));
    std::uint64_t pages = 0;
    for (std::string line; getline(maps, line);) {
      std::uint64_t start = 0, end = 0, offset = 0, inode = 0;
      char dash = 0;
      std::string rights, device;
      std::istringstream(line) >> std::hex >> start >> dash >> end >> rights >> offset >> device >> std::dec >> inode;
      if (inode == 0 || rights.starts_with("---")) continue;
      pages += add_range(table, start / page_bytes_, (end - start) / page_bytes_, offset / page_bytes_,
                         seen_[{device, inode}]);
    }
    return pages * page_bytes_;
  }

 private:
  /// By blocks, since a mapping may lie far into its file.
  using Seen = std::map<std::uint64_t, std::vector<bool>>;
  static constexpr std::uint64_t kBlockPages = 8192;
  /// Of an entry in pagemap: resident, and no private copy.
  static constexpr std::uint64_t kResidentFilePage = 1ULL << 63U | 1ULL << 61U;

  static std::uint64_t add_range(const Descriptor& table, std::uint64_t page, std::uint64_t count,
                                 std::uint64_t in_file, Seen& seen) {
    std::uint64_t added = 0;
    std::vector<std::uint64_t> entries;
    for (; count > 0; page += entries.size(), in_file += entries.size(), count -= entries.size()) {
      const auto first = in_file % kBlockPages;
      entries.assign(std::min(count, kBlockPages - first), 0);
      const auto bytes = std::as_writable_bytes(std::span(entries));
      if (pread(table.get(), bytes.data(), bytes.size(), static_cast<off_t>(page * sizeof(std::uint64_t))) <= 0) break;
      auto& block = seen.try_emplace(in_file / kBlockPages, kBlockPages).first->second;
      for (std::size_t at = 0; at < entries.size(); ++at) {
        if ((entries[at] & kResidentFilePage) != kResidentFilePage || block[first + at]) continue;
        block[first + at] = true;
        ++added;
      }
    }
    return added;
  }

  std::uint64_t page_bytes_ = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  std::map<std::pair<std::string, std::uint64_t>, Seen> seen_;
};

}  // namespace

std::vector<Member> descendants(pid_t pid) {
  std::vector<Member> members{{pid}};
  for (std::size_t at = 0; at < members.size(); ++at) {
    const auto parent = members[at].pid;
    std::error_code ended;
    // A child is listed under the thread that started it.
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", parent), ended); !ended && thread != end(thread);
         thread.increment(ended)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) members.push_back({child, parent});
    }
  }
  members.erase(members.begin());
  return members;
}

std::optional<Resident> resident_memory(pid_t pid) {
  auto sizes = read_sizes(pid, "status");
  if (!sizes.contains("VmRSS")) return std::nullopt;
  return Resident{sizes["VmRSS"], sizes["VmHWM"], sizes["RssAnon"]};
}

std::optional<std::uint64_t> bytes_beyond(pid_t first, std::span<const pid_t> others) {
  // Only a fork shares anonymous pages, so their shares add up to a whole within a tree. Those of files don't.
  const auto share_of = [](ByteCounts& sizes) {
    return sizes.contains("Pss_Anon") ? sizes["Pss_Anon"] : sizes["Anonymous"];
  };
  auto own = read_sizes(first, "smaps_rollup");
  FilePages files;
  files.add(first);
  auto anonymous = share_of(own);
  std::uint64_t mapped = 0;
  for (const auto pid : others) {
    auto sizes = read_sizes(pid, "smaps_rollup");
    anonymous += share_of(sizes);
    mapped += files.add(pid);
  }
  if (!std::ranges::all_of(others, [](pid_t pid) { return resident_memory(pid).has_value(); })) return std::nullopt;
  return mapped + anonymous - std::min(anonymous, own["Anonymous"]);
}

std::vector<std::string> mapped_files(pid_t pid) {
  std::vector<std::string> paths;
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; getline(maps, line);) {
    if (const auto path = line.find('/'); path != std::string::npos) paths.push_back(line.substr(path));
  }
  return paths;
}

Duration cpu_time_of(std::span<const Member> members) {
  constexpr int kFieldsBeforeChildren = 13;
  Duration total{};
  for (const auto& member : members) {
    clockid_t clock{};
    timespec own{};
    if (clock_getcpuclockid(member.pid, &clock) != 0 || clock_gettime(clock, &own) != 0) continue;
    std::string line;
    getline(std::ifstream(fmt::format("/proc/{}/stat", member.pid)), line);
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    for (int field = 0; field < kFieldsBeforeChildren; ++field) fields >> line;
    std::int64_t user_ticks = 0, system_ticks = 0;
    fields >> user_ticks >> system_ticks;
    total += std::chrono::seconds(own.tv_sec) + Duration(own.tv_nsec) +
             Duration(std::chrono::seconds(user_ticks + system_ticks)) / sysconf(_SC_CLK_TCK);
  }
  return total;
}

bool listens_on(std::span<const Member> members, int port) {
  constexpr std::string_view kListening = "0A";
  std::set<fs::path> sockets;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream rows(table);
    for (std::string row; getline(rows, row);) {
      std::istringstream words(row);
      const std::vector<std::string> fields{std::istream_iterator<std::string>(words), {}};
      if (fields.size() > 9 && fields[3] == kListening && fields[1].ends_with(fmt::format(":{:04X}", port)))
        sockets.insert(fmt::format("socket:[{}]", fields[9]));
    }
  }
  return std::ranges::any_of(members, [&](const Member& member) {
    std::error_code ended;
    std::error_code closed;
    for (fs::directory_iterator entry(fmt::format("/proc/{}/fd", member.pid), ended); !ended && entry != end(entry);
         entry.increment(ended)) {
      if (sockets.contains(fs::read_symlink(entry->path(), closed))) return true;
    }
    return false;
  });
}

std::optional<MemoryShares> memory_shares(std::span<const Member> members) {
  MemoryShares shares;
  for (const auto& member : members) {
    auto sizes = read_sizes(member.pid, "smaps_rollup");
    shares.pss_bytes += sizes["Pss"];
    shares.private_bytes += sizes["Private_Clean"] + sizes["Private_Dirty"];
  }
  return shares.pss_bytes > 0 ? std::optional(shares) : std::nullopt;
}

}  // namespace wisdom::system
