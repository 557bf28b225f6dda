#pragma once

#include "page.hpp"
#include "wisdom/metrics/metric.hpp"

/// What the terminal's view of a tuning and its page have in common.
namespace wisdom::report {

struct Ranked {
  const record::Contender* contender = nullptr;
  const record::Case* result = nullptr;  ///< Null unless it ended ok.

  [[nodiscard]] std::optional<double> figure(const metrics::Metric& metric) const;
};

/// A later version may know other goals.
[[nodiscard]] const metrics::Metric& goal_of(const record::Tuning& tuning);
[[nodiscard]] std::vector<Ranked> ranked_of(const record::Run& run);
[[nodiscard]] Tone tone_of(record::Fate fate);
/// Rounded down, so that what falls short never reads as enough.
[[nodiscard]] std::string agreement_text(double agreement);

/// The answer, and what a reader must know with it.
[[nodiscard]] std::vector<Paragraph> tuning_points(const record::Run& run);
[[nodiscard]] Table gains_table(const record::Run& run);
[[nodiscard]] Table ranking_table(const record::Run& run);
/// Each loser's name, and why it lost.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> tuning_reasons(const record::Tuning& tuning);

[[nodiscard]] Page tuning_page(const record::Run& run);

}  // namespace wisdom::report
