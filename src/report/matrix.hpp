#pragma once

#include <map>

#include "measures.hpp"

namespace wisdom::report {

/// Cases of one model that do the same work, so that they can be ranked.
struct MatrixRow {
  std::string group;  ///< The task and the labels.
  std::string model;
  std::string variant;                        ///< What tells it from the model's other rows: "length=64".
  std::map<std::size_t, const Entry*> cells;  ///< By column; at least one.
};

/// Models down, and across the ways in which they ran.
struct Matrix {
  std::vector<std::string> levels;                ///< The settings that differ between columns, outermost first.
  std::vector<std::vector<std::string>> columns;  ///< A value for each level.
  std::vector<MatrixRow> rows;                    ///< Those of a group are together.
  std::vector<const Measure*> measures;           ///< Those that some case has; without any, the latency.
  std::vector<std::string> notes;                 ///< What all columns share, and which were left out.

  /// How many columns from `column` on share its header at `level`, and all above it.
  [[nodiscard]] std::size_t span(std::size_t level, std::size_t column) const;
};

[[nodiscard]] Matrix make_matrix(const Survey& survey);

enum class Rank { none, best, near_best, worst };

/// By column. Nothing is ranked without a rival that differs; a figure whose interval overlaps the best one's is near.
[[nodiscard]] std::map<std::size_t, Rank> rank(const MatrixRow& row, const Measure& measure);

inline constexpr std::string_view kNotAsked = "not asked for";

}  // namespace wisdom::report
