#pragma once

#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {

/// Tells an observer which process of a case is running, and when a long case will end.
class Forecast {
 public:
  Forecast(const Settings& settings, const Observer& observer) : settings_(settings), observer_(observer) {}

  void begin_process(int process);
  /// A step of the process begins.
  void mark() { marked_ = awake_now(); }
  /// From the last mark, the process will take so long. Only the first needs this; the others go by those before them.
  void expect(Duration rest);

 private:
  void show(double left_ns) const;

  const Settings& settings_;
  const Observer& observer_;
  Clock::time_point start_ = awake_now();
  Clock::time_point marked_;
  int process_ = 0;
  bool advised_ = false;
};

}  // namespace wisdom::runner
