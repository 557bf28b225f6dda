#pragma once

#include "wisdom/analysis/analyzed_run.hpp"
#include "wisdom/analysis/figures.hpp"
#include "wisdom/compare/history.hpp"

namespace wisdom::analysis {

struct TrendPoint {
  std::size_t run = 0;
  AnalyzedCase entry;  ///< Its baseline is the last ok point before it, if there is one.
};

/// A case through the runs that have it.
struct TrendLine {
  std::string name;
  std::vector<TrendPoint> points;
};

struct Trend {
  std::vector<const record::Run*> runs;  ///< The oldest first.
  std::vector<TrendLine> lines;          ///< First those that have stayed slower, and then by their latest verdict.
  compare::History history;              ///< Its runs are in the same order.
};

/// Cases are matched as `history` matches them. Throws `Fault::input` if no case is in two runs.
[[nodiscard]] Trend make_trend(std::span<const record::Run> runs);

[[nodiscard]] Metrics metrics_of(const Trend& trend);

}  // namespace wisdom::analysis
