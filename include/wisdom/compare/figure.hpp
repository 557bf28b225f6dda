#pragma once

#include <functional>
#include <span>
#include <string>

#include "wisdom/record/run.hpp"
#include "wisdom/stats/estimate.hpp"

namespace wisdom::compare {

enum class Quantity { time, size };

/// Something with one value for each process, that a threshold or a budget can name.
struct Figure {
  std::string name;
  Quantity quantity = Quantity::time;
  double floor = 0;                         ///< In nanoseconds or bytes. A smaller change is never a regression.
  std::optional<double> default_threshold;  ///< Without one, it is gated only on request.
  std::function<stats::Values(const record::Case&)> values;
};

/// A rate is gated through its inverse, so that for every figure more is worse.
inline constexpr std::string_view kTokenRate = "tokens_per_second";
inline constexpr std::string_view kTokenRateInverse = "mean_token";

/// Whether a user who typed this name means `kTokenRate`.
[[nodiscard]] bool names_token_rate(std::string_view name);

/// Latency, load and memory; then time to first answer, each stage, and the times of generation.
[[nodiscard]] std::span<const Figure> figures();

/// For `kTokenRate`, its inverse. Throws `Fault::input`, as a fault of this flag.
[[nodiscard]] const Figure& figure_named(std::string_view name, std::string_view flag);

[[nodiscard]] Unit unit_of(Quantity quantity, double value);
[[nodiscard]] std::string format(Quantity quantity, double value);

}  // namespace wisdom::compare
