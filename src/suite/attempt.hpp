#pragma once

#include "wisdom/core/interrupt.hpp"
#include "wisdom/suite/executors.hpp"

namespace wisdom::suite {

/// What all the cases of one call of an executor share.
class Execution {
 public:
  Execution(std::span<const Planned> cases, CaseStore& store, const Watcher& watcher);

  /// One of the case's `processes` has ended.
  void count_process(const std::string& id, int processes) { open_shares_[id] += 1.0 / processes; }
  /// Saves the result. Unless it is `the_last` try, the case still counts as open.
  void keep(const record::Case& result, bool the_last);

 private:
  friend class Attempt;

  [[nodiscard]] Progress now() const;

  CaseStore& store_;
  const Watcher& watcher_;
  Clock::time_point start_ = awake_now();
  std::size_t total_;
  std::size_t done_ = 0;
  std::map<std::string, double> open_shares_;  ///< By id, how far each case has got that is under way.
};

/// One try at a case: where its progress is told, and where its log and trace are kept.
class Attempt {
 public:
  Attempt(const Planned& planned, Execution& execution);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() = default;

  [[nodiscard]] const runner::Observer& observer() const { return observer_; }

  /// With what the suite says about it, and its log and trace saved.
  [[nodiscard]] record::Case completed(record::Case result);

 private:
  const Planned& planned_;
  ResultsFolder& folder_;
  runner::Observer observer_;
  std::string log_;  ///< The end of what its workers print.
  std::string trace_;
};

}  // namespace wisdom::suite
