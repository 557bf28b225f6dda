#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wisdom/core/units.hpp"
#include "wisdom/report/paragraph.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::report {

/// The unit of a count.
[[nodiscard]] inline Unit no_unit(double /*value*/) { return {}; }

struct Number {
  double value = 0;                    ///< In nanoseconds, bytes or shares of 1, whatever unit it is shown in.
  Unit (*unit_for)(double) = no_unit;  ///< The one that suits a reader.
  std::optional<stats::Interval> interval;

  /// "58.1 – 70.3", in the unit that suits the value. Empty where there is none.
  [[nodiscard]] std::string interval_text() const;
};

/// Where a figure is missing, so that it never reads as zero.
struct Gap {
  std::string reason;  ///< Empty if the rest of its row says why.
};

/// Stands before a figure, so that colour is never alone.
enum class Sign : char { none, best, near_best, worst, pass, inconclusive, not_comparable, regression };

/// "★ ", or nothing.
[[nodiscard]] std::string_view prefix_of(Sign sign);

/// A text, a number or a gap.
struct Cell {
  std::string text;  ///< A number or a gap needs one only to be worded in its own way, as "2.00×" is.
  std::variant<std::monostate, Number, Gap> value;
  Tone tone = Tone::plain;
  Sign sign = Sign::none;  ///< Before a text, only a page shows it.

  // The rest is for pages alone.
  bool merged = false;           ///< The cell to its left covers it.
  std::vector<Paragraph> below;  ///< In small print.
  std::string link;

  [[nodiscard]] const Number* number() const { return std::get_if<Number>(&value); }
  [[nodiscard]] const Gap* gap() const { return std::get_if<Gap>(&value); }

  /// For a reader: "20.5 ms", or "–" for a gap.
  [[nodiscard]] std::string shown() const;
};

[[nodiscard]] Cell number_cell(double value, std::string text = {});
[[nodiscard]] Cell count_cell(std::size_t count);
[[nodiscard]] Cell time_cell(double ns);
[[nodiscard]] Cell size_cell(double bytes);
/// The median, with its interval.
[[nodiscard]] Cell estimate_cell(const stats::Estimate& estimate, Unit (*unit_for)(double) = time_unit);
[[nodiscard]] Cell gap_cell(std::string reason, std::string text = {});
[[nodiscard]] Cell toned_cell(Paragraph line);

}  // namespace wisdom::report
