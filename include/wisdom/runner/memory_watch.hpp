#pragma once

#include <map>
#include <set>

#include "wisdom/system/subprocess.hpp"

namespace wisdom::runner {

/// The peak of what a worker's other processes add to its memory. Wrappers above the worker add nothing.
///
/// Counting each page once is costly, so it is done only when the kernel's cheap counters have grown, and for at most a
/// fiftieth of the time. In between, the growth of their private memory is added to the last count.
class MemoryWatch {
 public:
  enum class Moment { timed, between_timings };

  /// `worker` is the process that speaks the protocol.
  void look(const system::Subprocess& process, pid_t worker, Moment moment);
  /// For a process that only serves the measurement.
  void leave_out(pid_t pid) { left_out_.insert(pid); }

  [[nodiscard]] std::uint64_t peak_bytes() const { return peak_bytes_; }
  /// At the last look: what is no file's, in the worker and the others.
  [[nodiscard]] std::uint64_t anonymous_bytes() const { return anonymous_bytes_; }
  /// At the last look: the worker's own peak, that of the others, and the wrappers.
  [[nodiscard]] std::uint64_t whole_bytes() const { return whole_bytes_; }

 private:
  using Others = std::map<pid_t, system::Resident>;

  void count(const Others& others, std::uint64_t resident_bytes);

  pid_t worker_ = 0;
  std::set<pid_t> left_out_, seen_;
  Others counted_;                      ///< As they were at the last count.
  std::uint64_t counted_bytes_ = 0;     ///< What it found.
  std::uint64_t largest_resident_ = 0;  ///< The largest sum of their counters at any count.
  Clock::time_point next_count_;
  std::uint64_t peak_bytes_ = 0;
  std::uint64_t anonymous_bytes_ = 0;
  std::uint64_t whole_bytes_ = 0;
};

}  // namespace wisdom::runner
