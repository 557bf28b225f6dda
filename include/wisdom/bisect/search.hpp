#pragma once

#include <functional>
#include <variant>

#include "wisdom/compare/bisection.hpp"

/// Which commits to measure, and when a measurement has said enough. It starts no process and reads no clock.
namespace wisdom::bisect {

/// One comparison of two commits, each counted from the good end.
struct Trial {
  enum class Kind { ends, step, confirmation };

  Kind kind = Kind::ends;
  std::size_t from = 0;
  std::size_t to = 0;

  auto operator<=>(const Trial&) const = default;
};

inline constexpr int kFirstLook = 5;
inline constexpr int kLastLook = 40;

/// Whether the logarithms of the pairs' ratios so far are enough.
using IsEnough = std::function<bool(const stats::Values& log_ratios)>;

/// Gives those of at least `kFirstLook` fresh pairs, or why one of the commits cannot be measured.
using Measure = std::function<std::variant<stats::Values, std::string>(const Trial& trial, const IsEnough& is_enough)>;

/// Fills in what was measured and skipped, and the steps. `ends` has the log-ratios of the bad end over the good one.
void search(compare::Bisection& bisection, const stats::Values& ends, const Measure& measure);

}  // namespace wisdom::bisect
