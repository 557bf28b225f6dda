#include "cpu_clock.hpp"

#include <string>

#include "wisdom/core/files.hpp"

namespace wisdom::worker {

void CpuClock::find_threads() {
  threads_.clear();
  std::error_code without_proc;
  for (const auto& entry : fs::directory_iterator("/proc/self/task", without_proc)) {
    // How Linux names a thread's clock. pthread_getcpuclockid does the same, but needs a handle that we lack.
    threads_.push_back(static_cast<clockid_t>(~std::stoul(entry.path().filename()) << 3U | 6U));
  }
}

Duration CpuClock::now() const {
  timespec time{};
  for (const auto thread : threads_) clock_gettime(thread, &time);
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace wisdom::worker
