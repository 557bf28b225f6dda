#pragma once

#include "wisdom/tune/tune.hpp"

namespace wisdom::tune {

/// A contender while the search lasts.
struct Entrant {
  Way way;
  record::Contender contender;
  runner::Job job;                          ///< With the inputs that are timed.
  std::optional<record::Case> result;       ///< The best measurement of it so far.
  Duration process_time{};                  ///< What one more process of it will cost.
  bool is_exact = true;                     ///< Its answers are the baseline's, up to rounding.
  std::optional<std::string> changed_text;  ///< An example, where it writes other texts than the baseline.

  /// Its answers and budgets are in order, so it may be the advice.
  [[nodiscard]] bool is_fit() const { return contender.fate == record::Fate::unconfirmed; }
  [[nodiscard]] bool is_baseline() const { return contender.fate == record::Fate::baseline; }
  /// Empty unless it was measured, and has it.
  [[nodiscard]] std::optional<double> figure(const metrics::Metric& metric) const {
    const auto estimate = result && !result->failure ? metric.estimate(*result) : std::nullopt;
    return estimate ? std::optional(estimate->median) : std::nullopt;
  }

  /// The baseline keeps its fate, and gets the reason.
  void drop(record::Fate fate, std::string reason);
  /// Drops it if this case of it failed, or broke a budget. Returns whether it did neither. Throws `Interrupted`.
  bool passes(const record::Case& measured);
  void lose(std::string reason);
};

/// The first lines of an error's message, as one.
[[nodiscard]] std::string in_one_line(std::string_view message);

}  // namespace wisdom::tune
