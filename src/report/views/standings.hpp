#pragma once

#include <map>

#include "page.hpp"
#include "wisdom/analysis/alternatives.hpp"
#include "wisdom/analysis/contests.hpp"

/// The answer of a run of several cases: who wins, in words, in a chart and in a table.
namespace wisdom::report {

struct Standings {
  explicit Standings(const analysis::AnalyzedRun& run);

  /// Null for a case that has nothing to be held against.
  [[nodiscard]] const analysis::Alternative* alternative_of(const analysis::AnalyzedCase& entry) const;
  /// In the order of their ranks, and then those that failed. Of more than `most`, each contest's first few.
  [[nodiscard]] analysis::Contest ranked(std::size_t most) const;

  const analysis::AnalyzedRun& analyzed;
  analysis::Contests contests;
  std::vector<analysis::Alternative> alternatives;  ///< In the order of the run's cases.
};

/// Names the winner, by how much it wins and how sure that is, or says that there is none. Then the same for the
/// first answer. Empty if no case is ok.
[[nodiscard]] std::vector<Paragraph> winner_lines(const Standings& standings);

/// The columns are "case", any figures of tokens, "first answer", "load", "median", "p95", "inputs/s", "memory", any
/// scores, "agreement" and "status".
[[nodiscard]] Table ranked_table(const Standings& standings, std::size_t most);

/// The chart, and the table's main columns.
void add_standings(Blocks& blocks, const Standings& standings, std::size_t most);

}  // namespace wisdom::report
