#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/runner/measurement.hpp"

namespace wisdom::suite {

inline constexpr std::size_t kMostCases = 100'000;

/// A case that is checked and ready to run.
struct Planned {
  runner::Job job;
  std::map<std::string, std::string> labels;
  std::optional<std::string> expect_failure;
  record::Source source;

  /// Gives the result what the suite says about it.
  void mark(record::Case& result) const;
};

struct Plan {
  std::vector<Planned> cases;
  std::vector<std::string> warnings;
};

/// What was typed for each option, by its name.
using FlagValues = std::map<std::string, std::vector<std::string>>;

/// Expands a suite, as docs/suites.md describes it. The `overrides` replace settings of every case.
/// Throws `Fault::input`.
[[nodiscard]] Plan read_plan(const fs::path& file, const FlagValues& overrides = {});

/// The same for a suite of one entry, in which an option with several values is an axis.
[[nodiscard]] Plan plan_flags(const FlagValues& flags);

/// A suite of these cases alone, with their ids, that runs from any directory. Each must have its source.
[[nodiscard]] Json suite_of(std::span<const record::Case* const> cases);

}  // namespace wisdom::suite
