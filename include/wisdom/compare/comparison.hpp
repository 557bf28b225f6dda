#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/compare/rules.hpp"
#include "wisdom/metrics/metric.hpp"

/// docs/ci-gate.md has the rules.
namespace wisdom::compare {

/// The chance of calling an unchanged case slower, or any case of an unchanged suite.
inline constexpr double kAlpha = 0.025;

/// Of several, the greatest stands for all.
enum class Verdict { pass, inconclusive, not_comparable, regression };

[[nodiscard]] constexpr std::string_view name_of(Verdict verdict) {
  return std::array{"pass", "inconclusive", "not_comparable", "regression"}[static_cast<std::size_t>(verdict)];
}

/// A figure on both sides, in nanoseconds or bytes.
struct Medians {
  std::string name;
  double before = 0;
  double after = 0;
  std::string_view words;  ///< For a reader, where the name won't do.

  [[nodiscard]] std::string shown() const { return words.empty() ? name : std::string(words); }
};

/// How a gated figure changed. Changes are shares: 0.1 is 10% slower.
struct Change {
  Medians medians;
  metrics::Quantity quantity = metrics::Quantity::time;
  double threshold = 0;
  double estimate = 0;
  std::optional<stats::Interval> interval;
  double p = 1;  ///< One-sided, after Holm's adjustment.
  Verdict verdict = Verdict::inconclusive;
  std::optional<double> detectable;  ///< The smallest change that would have been a regression 4 times in 5.
};

/// A figure of generation or a score that both sides have. It is shown, whether or not it is gated.
struct Delta {
  const metrics::Metric* metric = nullptr;
  double before = 0;
  double after = 0;

  /// "−1.20" for a score, else "+31%".
  [[nodiscard]] std::string change() const;
};

/// Something that takes longer than it did, by the profiles of both sides. Times are for one call or load.
struct Cause {
  std::string_view figure;  ///< The key of the metric that it is a part of.
  std::string_view kind;    ///< "import", "operator", "function" or "layer".
  Medians medians;
  double share = 0;  ///< Of the figure's change. One time may count for an operator, its layer and its function.
};

struct CaseComparison {
  std::string id;
  Verdict verdict = Verdict::pass;
  std::vector<std::string> reasons;  ///< For the verdict, the weightiest first. A plain pass has none.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;  ///< Of the two sides' measurements.
  std::vector<Change> changes;
  std::vector<Cause> causes;  ///< For each figure the kind that tells most, then the others, each largest first.
  std::vector<Medians> stages;
  std::vector<Medians> sentences;  ///< The few that slowed most, if latency didn't pass.
  std::size_t processes_before = 0;
  std::size_t processes_after = 0;
  bool paired = false;
  bool failed = false;     ///< The new side has the case, and it failed unexpectedly.
  bool generated = false;  ///< Its model has random weights.
  std::vector<Delta> deltas;
  /// If a figure is slower by the case's own test, whatever came of that: the p with which it stands in a suite.
  std::optional<double> suspicion;
  metrics::Metrics unsettled;  ///< The guarded figures that look risen, but not clearly.
};

/// The cases that are tested together.
struct Suite {
  std::size_t cases = 1;
  double cutoff = 1;  ///< A `suspicion` above it is no regression.
};

/// Where and when a side was measured.
struct Provenance {
  std::optional<std::string> commit;
  std::string started;
  std::vector<record::Machine> machines;
  std::vector<std::string> warnings;  ///< Of its whole run.
};

struct Comparison {
  Verdict verdict = Verdict::pass;
  std::vector<CaseComparison> cases;  ///< The worst first.
  std::vector<std::string> notes;
  Provenance before, after;
};

/// The last baseline says which cases and answers to expect; earlier ones show how runs differ by themselves.
[[nodiscard]] Comparison compare_runs(std::span<const record::Run> baselines, const record::Run& run,
                                      const Rules& rules);

/// One case, in each of the baselines that have it.
[[nodiscard]] CaseComparison compare_cases(std::span<const record::Case* const> baselines, const record::Case& result,
                                           const Rules& rules, const Suite& suite = {});

/// "+31%", "−0.4%"
[[nodiscard]] std::string format_change(double share);

void to_json(Json& json, const Comparison& comparison);

}  // namespace wisdom::compare
