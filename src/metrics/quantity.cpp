#include "wisdom/metrics/quantity.hpp"

#include <array>

#include <fmt/format.h>

namespace wisdom::metrics {
namespace {

constexpr Unit kPercent{"%", 0.01};

Unit bare_number(double /*value*/) { return {}; }

/// In the order of `Quantity`.
constexpr auto kUnits = std::to_array<Units>({{"ns", {"ms", 1e6}, time_unit},
                                              {"bytes", {"MB", 1e6}, size_unit},
                                              {"inputs/s", {}, bare_number},
                                              {"tokens/s", {}, bare_number},
                                              {"tokens", {}, bare_number},
                                              {"points", {}, bare_number},
                                              {"share", kPercent, [](double /*value*/) { return kPercent; }},
                                              {"rank", {}, bare_number},
                                              {"ratio", {}, bare_number}});

}  // namespace

const Units& units_of(Quantity quantity) { return kUnits[static_cast<std::size_t>(quantity)]; }

std::string format(Quantity quantity, double value) {
  switch (quantity) {
    case Quantity::time:
    case Quantity::size:
      break;
    case Quantity::input_rate:
      return value < 0.1 ? fmt::format("{:.2g}/s", value) : fmt::format("{:.{}f}/s", value, value < 10 ? 2 : 0);
    case Quantity::token_rate:
      return fmt::format("{:.{}f}", value, value < 10 ? 2 : value < 100 ? 1 : 0);
    case Quantity::tokens:
      return fmt::format("{:.1f}", value);
    case Quantity::points:
      return fmt::format("{:.2f}", value);
    case Quantity::share:
      return fmt::format("{:.1f}%", 100 * value);
    case Quantity::ratio:
      return value < 100 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
    case Quantity::rank:
      return fmt::format("{}", value);
  }
  return units_of(quantity).suiting(value).format(value);
}

}  // namespace wisdom::metrics
