#pragma once

#include <map>

#include "wisdom/analysis/figures.hpp"

namespace wisdom::analysis {

/// Cases of one model that do the same work, so that they can be ranked.
struct MatrixRow {
  std::string group;  ///< The task and the labels.
  std::string model;
  std::string variant;                               ///< What tells it from the model's other rows: "length=64".
  std::map<std::size_t, const AnalyzedCase*> cells;  ///< By column; at least one.
};

/// Models down, and across the ways in which they ran.
struct Matrix {
  std::vector<std::string> levels;                ///< The settings that differ between columns, outermost first.
  std::vector<std::vector<std::string>> columns;  ///< A value for each level.
  std::vector<MatrixRow> rows;                    ///< Those of a group are together.
  Metrics figures;                                ///< Those that some case has; without any, the latency.
  std::vector<std::string> notes;                 ///< What all columns share, and which were left out.
};

[[nodiscard]] Matrix make_matrix(const AnalyzedRun& analyzed);

enum class Rank { none, best, near_best, worst };

/// By column. Nothing is ranked without a rival that differs; one is the best only if it clearly beats all.
[[nodiscard]] std::map<std::size_t, Rank> rank(const MatrixRow& row, const Metric& metric);

}  // namespace wisdom::analysis
