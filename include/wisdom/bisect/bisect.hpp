#pragma once

#include "wisdom/compare/bisection.hpp"
#include "wisdom/paired/ab.hpp"

namespace wisdom::bisect {

struct Plan {
  std::string good, bad;  ///< As the user typed them.
  paired::Plan pairs;     ///< For each comparison. Both of its jobs are the working tree's.
  std::optional<std::string> setup;
};

struct Found {
  compare::Bisection bisection;
  std::vector<record::Run> sides;  ///< The two that its comparison is of, if it has one.
};

/// Measures commits of the repository that we are in. Throws `Fault::input` if an end cannot be measured, and
/// `Interrupted`, after which the same plan goes on from what it had.
[[nodiscard]] Found find_commit(const Plan& plan, const record::Origin& origin, const runner::Observer& observer);

}  // namespace wisdom::bisect
