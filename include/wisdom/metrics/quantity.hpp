#pragma once

#include <string>
#include <string_view>

#include "wisdom/core/units.hpp"

namespace wisdom::metrics {

/// What a value is: nanoseconds, bytes, inputs or tokens a second, tokens, points out of 100, a share of 1, a place
/// from 1, or one time over another.
enum class Quantity { time, size, input_rate, token_rate, tokens, points, share, rank, ratio };

struct Units {
  std::string_view symbol;          ///< Of the bare value, as exports write it: "ns".
  Unit column;                      ///< One for a sheet's whole column. A bare number has no name.
  Unit (*suiting)(double value){};  ///< For a value and the bounds of its interval.
};

[[nodiscard]] const Units& units_of(Quantity quantity);

/// "61.2 ms", "93.8%"
[[nodiscard]] std::string format(Quantity quantity, double value);

}  // namespace wisdom::metrics
