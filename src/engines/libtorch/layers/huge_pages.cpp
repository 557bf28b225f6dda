#include "huge_pages.hpp"

#include <algorithm>
#include <mutex>
#include <new>

#include <sys/mman.h>

namespace wisdom::libtorch {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20U;
constexpr std::size_t kCacheLineBytes = 64;
/// Matrices lie end to end in a region, since most are smaller than a huge page. What is never touched costs nothing.
constexpr std::size_t kRegionBytes = 64 * kHugePageBytes;

struct Region {
  std::weak_ptr<void> mapping;  ///< It ends with the last matrix in it.
  void* next = nullptr;
  std::size_t room = 0;
};

std::shared_ptr<void> map_region(std::size_t bytes, Region& region) {
  const auto size = std::max(bytes, kRegionBytes) + kHugePageBytes;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, size, MADV_HUGEPAGE);
  std::shared_ptr<void> mapping(start, [size](void* whole) { munmap(whole, size); });
  region = {mapping, start, size};
  std::align(kHugePageBytes, bytes, region.next, region.room);
  return mapping;
}

}  // namespace

std::shared_ptr<std::byte> memory_for_weights(std::size_t bytes) {
  static std::mutex mutex;
  static Region region;
  const std::scoped_lock lock(mutex);
  auto mapping = region.mapping.lock();
  if (!mapping || std::align(kCacheLineBytes, bytes, region.next, region.room) == nullptr)
    mapping = map_region(bytes, region);
  auto* place = static_cast<std::byte*>(region.next);
  region.next = place + bytes;
  region.room -= bytes;
  return {mapping, place};
}

}  // namespace wisdom::libtorch
