#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/units.hpp"
#include "wisdom/report/document.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::report {

struct Tick {
  double value = 0;
  std::string label;
  std::string below;  ///< A second line, on a horizontal axis.
};

struct Axis {
  std::string title;  ///< With the unit.
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<Tick> ticks;

  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] double value_at(double share) const;
};

/// Covers the range, and ends on round numbers of the unit, at least `least_step` of it apart.
[[nodiscard]] Axis linear_axis(std::string_view name, stats::Interval range, Unit unit, double least_step = 0);

/// Covers the values, of which there is at least one: from zero, or if they span more than a factor of 100,
/// logarithmically.
[[nodiscard]] Axis fitting_axis(std::string_view name, const stats::Values& values, Unit (*unit_for)(double));

/// For the values that a setting was given, of which there are at least two: from the least to the largest.
[[nodiscard]] Axis settings_axis(std::string_view name, stats::Values values);

/// One line of a chart whose lines share a horizontal axis.
struct Strip {
  /// Of a stacked bar.
  struct Part {
    std::size_t colour = 0;
    stats::Interval range;
    std::string name;  ///< Shown on pointing at it.
  };

  std::string name, meaning, value, detail;
  Tone tone = Tone::plain;
  std::optional<stats::Interval> bar, whisker;
  std::optional<double> point, limit;
  stats::Values dots;
  std::vector<Part> parts;
};

struct Strips {
  Axis axis;
  std::vector<Strip> rows;
};

struct Key {
  std::size_t colour = 0;
  std::string name;
};

/// Charts side by side, whose rows have the same names.
struct Panels {
  std::vector<Strips> panels;
  std::vector<Key> legend;
  std::string caption;
};

struct Point {
  double x = 0;
  double y = 0;
  std::optional<stats::Interval> interval;  ///< Of y.
  std::string name;                         ///< Shown on pointing at it.
  bool apart = false;                       ///< No line joins it to the point before.
};

struct Series {
  std::string name;
  std::vector<Point> points;
};

struct Bin {
  stats::Interval range;
  double height = 0;
};

struct Plot {
  std::string title, caption;
  Axis x, y;
  std::vector<Series> series;
  std::vector<Bin> bins;
  std::optional<double> limit;  ///< A dashed line at this height.
  std::vector<Point> levels;    ///< The corners of another.
};

/// So many series have a shape and a colour of their own.
inline constexpr std::size_t kMostSeries = 6;

/// Each point's y, and the ends of its interval.
[[nodiscard]] stats::Values heights(const std::vector<Series>& series);

}  // namespace wisdom::report
