#pragma once

#include <optional>
#include <span>

#include "judge.hpp"

namespace wisdom::compare {

/// The ok cases that a verdict is about, from which the samples of its figures are taken.
struct Sides {
  std::span<const record::Case* const> baselines;
  const record::Case& after;
  const Design& design;

  [[nodiscard]] const record::Case& before() const { return *baselines.back(); }

  /// Empty if a side has no sample of it. Of pairs, it holds those in which both have one.
  [[nodiscard]] std::optional<Gated> figure(const metrics::Metric& metric, double threshold) const;
  /// The same for the latency of one input of the new case.
  [[nodiscard]] std::optional<Gated> input(std::size_t at, double threshold) const;
  /// Whether the figure comes from timed calls, and only one side made those in turns with other cases.
  [[nodiscard]] bool timed_differently(const metrics::Metric& metric) const;
};

/// Tells the design what the yardstick says, if these ok cases all have readings of one, and may move with those.
void consult_yardstick(Design& design, std::span<const record::Case* const> baselines, const record::Case& after);

/// The input's text, cut and in quotes.
[[nodiscard]] std::string name_of_input(const record::Sentence& sentence);

}  // namespace wisdom::compare
