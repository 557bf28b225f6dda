#pragma once

#include "wisdom/compare/comparison.hpp"
#include "wisdom/system/repository.hpp"

namespace wisdom::compare {

/// How a figure changed from one commit to a later one. Commits are counted from the good end, and changes are shares.
struct Rise {
  std::size_t from = 0;
  std::size_t to = 0;
  double change = 0;
  stats::Interval interval;
  std::size_t pairs = 0;
};

/// What `bisect` measured and found. docs/finding-the-commit.md has the rules.
struct Bisection {
  std::vector<system::Commit> commits;         ///< From the good end to the bad one.
  const metrics::Metric* metric = nullptr;     ///< Null if the ends don't differ.
  std::vector<Rise> measured;                  ///< In the order of measuring, so the ends come first.
  std::map<std::size_t, std::string> skipped;  ///< With the cause.
  std::vector<Rise> steps;                     ///< What accounts for the slowdown, the oldest first.
  std::vector<std::string> notes, warnings;
  /// Of the culprit against its parent, or of ends that don't differ.
  std::optional<Comparison> comparison;

  /// Null unless one commit accounts for it.
  [[nodiscard]] const system::Commit* culprit() const {
    return steps.size() == 1 && steps.front().from + 1 == steps.front().to ? &commits[steps.front().to] : nullptr;
  }
};

void to_json(Json& json, const Bisection& bisection);

}  // namespace wisdom::compare
