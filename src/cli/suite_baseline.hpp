#pragma once

#include "verdict.hpp"
#include "wisdom/suite/case_store.hpp"

namespace wisdom::cli {

/// The stored run that a suite is held against.
class SuiteBaseline {
 public:
  /// `--baseline`, and those that need it.
  [[nodiscard]] static std::vector<Flag> flags();
  /// Empty without `--baseline`. Throws `Fault::input`.
  [[nodiscard]] static std::optional<SuiteBaseline> read(const Arguments& arguments);

  using Execute = std::function<void(std::span<const suite::Planned>)>;
  /// Those of these cases whose stored result is slower by its own test, once, with twice their processes.
  void measure_suspects_again(std::span<const suite::Planned> cases, suite::CaseStore& store,
                              const Execute& execute) const;

  /// Adds the comparison to a run's outcome, and gives it the comparison's exit code. The outcome refers to this.
  void judge(const record::Run& run, const Arguments& arguments, suite::ResultsFolder& folder, Outcome& outcome);

 private:
  record::Run baseline_;
  compare::Rules rules_;
  compare::Comparison comparison_;
};

}  // namespace wisdom::cli
