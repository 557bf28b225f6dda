#pragma once

#include <optional>

#include "wisdom/record/run.hpp"

namespace wisdom::system {

/// Read once.
[[nodiscard]] const record::Machine& this_machine();

/// Among the CPUs that we may use, with those that share one counted once. 0 if the kernel doesn't tell. `root` stands
/// for "/".
[[nodiscard]] int physical_cores(const fs::path& root = "/");

/// As /proc/cpuinfo names them: "avx2".
[[nodiscard]] std::set<std::string> processor_features();

/// Watches what other programs take of the CPUs that we may use.
class NeighbourWatch {
 public:
  NeighbourWatch();

  /// How many of those CPUs they kept busy since the start, on average. Our children count as us once they are reaped.
  /// Empty for a time too short for the kernel's counters.
  [[nodiscard]] std::optional<double> other_cores() const;

 private:
  Clock::time_point start_ = Clock::now();
  std::optional<double> others_seconds_;
};

}  // namespace wisdom::system
