#pragma once

#include <array>

#include "wisdom/compare/rules.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::paired {

/// Side B's settings, and the keys in which they differ.
struct Variation {
  Settings settings;
  std::vector<std::string> keys;
};

/// Applies texts such as "threads=1". Throws `Fault::input`.
[[nodiscard]] Variation vary(Settings settings, std::span<const std::string> texts);

/// A sequential test in place of the gate's.
struct Question {
  int first_look = 0;
  int last_look = 0;
  std::function<bool(const record::Case& a, const record::Case& b)> is_answered;
};

struct Plan {
  std::array<runner::Job, 2> jobs;
  std::vector<std::string> keys;
  compare::Rules rules;
  Duration time_limit = std::chrono::minutes(5);  ///< No pair begins after it.
  std::optional<int> pairs;                       ///< Exactly so many, in place of the sequential test.
  std::optional<Question> question;
};

/// Measures both sides turn by turn, until the verdict is clear, a side fails or the time is up.
/// Where their settings ask for it, profiled processes then take turns too.
[[nodiscard]] std::array<record::Case, 2> run_pairs(const Plan& plan, const runner::Observer& observer = {});

/// The commit of each side's own files: of the first that the other side doesn't name, else of its script. A side
/// without such a file has the commit `here`.
[[nodiscard]] std::array<std::optional<std::string>, 2> commits_of(const Plan& plan,
                                                                   const std::optional<std::string>& here);

}  // namespace wisdom::paired
