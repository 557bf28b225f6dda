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

  /// Those of these cases whose stored result is slower by its own test, with twice their processes.
  [[nodiscard]] std::vector<suite::Planned> suspects(std::span<const suite::Planned> cases,
                                                     const suite::CaseStore& store);

  /// Adds the comparison to a run's outcome, and gives it the comparison's exit code. The outcome refers to this.
  void judge(const record::Run& run, const Arguments& arguments, suite::ResultsFolder& folder, Outcome& outcome);

 private:
  record::Run baseline_;
  compare::Rules rules_;
  std::map<std::string, std::string> first_findings_;  ///< Of the suspects, by id.
  compare::Comparison comparison_;
};

}  // namespace wisdom::cli
