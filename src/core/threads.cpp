#include "wisdom/core/threads.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace wisdom {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  // More than there are cores on a small machine, since a task may wait for the disk.
  constexpr std::size_t kThreads = 4;
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads(std::min(count, kThreads));
  const auto policy = count > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  for (auto& thread : threads) {
    thread = std::async(policy, [&] {
      for (auto at = next++; at < count; at = next++) task(at);
    });
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace wisdom
