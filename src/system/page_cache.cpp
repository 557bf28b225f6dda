#include "wisdom/system/page_cache.hpp"

#include <algorithm>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wisdom/core/interrupt.hpp"

namespace wisdom::system {
namespace {

/// For any other file, `mincore` claims that every page is in memory.
bool may_ask(const fs::path& path) {
  struct stat status{};
  return geteuid() == 0 || access(path.c_str(), W_OK) == 0 ||
         (stat(path.c_str(), &status) == 0 && status.st_uid == geteuid());
}

}  // namespace

void warm_up(std::span<const fs::path> files) {
  std::vector<char> block(std::size_t{1} << 18U);
  for (const auto& path : files) {
    const auto file = open_to_read(path, Fault::model_files);
    while (read(file.get(), block.data(), block.size()) > 0) throw_if_interrupted();
  }
}

void evict(std::span<const fs::path> files) {
  for (const auto& path : files) {
    const auto file = open_to_read(path, Fault::model_files);
    fdatasync(file.get());
    posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
  }
}

std::optional<double> resident_share(std::span<const fs::path> files) {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  double resident = 0;
  double total = 0;
  for (const auto& path : files) {
    const MappedFile file(path, Fault::model_files);
    const auto bytes = file.bytes();
    if (bytes.empty()) continue;
    std::vector<unsigned char> pages((bytes.size() + page_bytes - 1) / page_bytes);
    if (!may_ask(path) || mincore(const_cast<std::byte*>(bytes.data()), bytes.size(), pages.data()) != 0) return {};
    resident += static_cast<double>(std::ranges::count_if(pages, [](unsigned page) { return (page & 1U) != 0; }));
    total += static_cast<double>(pages.size());
  }
  return total > 0 ? std::optional(resident / total) : std::nullopt;
}

}  // namespace wisdom::system
