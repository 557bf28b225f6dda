#pragma once

#include <ctime>
#include <vector>

#include "wisdom/core/units.hpp"

namespace wisdom::worker {

/// The processor time of all this process's threads.
///
/// The kernel's sum lags by up to a tick for each other thread that is running, which is longer than many calls. Asking
/// for a thread's own time brings it up to date.
class CpuClock {
 public:
  /// It takes longer than a short call, so it belongs outside what is measured.
  void find_threads();
  [[nodiscard]] Duration now() const;

 private:
  std::vector<clockid_t> threads_;
};

}  // namespace wisdom::worker
