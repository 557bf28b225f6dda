#include "wisdom/core/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include <fmt/format.h>

namespace wisdom {
namespace {

Unit fitting(double value, std::span<const Unit> ascending) {
  Unit chosen = ascending.front();
  for (const auto& unit : ascending) {
    if (std::abs(value) >= unit.size * 0.9995) chosen = unit;
  }
  return chosen;
}

std::optional<double> parse_quantity(std::string_view text, std::initializer_list<Unit> units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || number <= 0) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (text.starts_with(' ')) text.remove_prefix(1);
  for (const auto& unit : units) {
    if (text == unit.name) return number * unit.size;
  }
  return std::nullopt;
}

}  // namespace

std::string Unit::digits(double value) const {
  const double scaled = value / size;
  const double magnitude = std::abs(scaled);
  const int decimals = size == 1 || magnitude >= 99.95 ? 0 : magnitude >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}", scaled, decimals);
}

std::string Unit::format(double value) const {
  return name.empty() ? digits(value) : fmt::format("{} {}", digits(value), name);
}

Unit time_unit(double ns) {
  return fitting(ns, std::to_array<Unit>({{"ns", 1}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}}));
}

Unit size_unit(double bytes) {
  return fitting(bytes, std::to_array<Unit>({{"bytes", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}}));
}

std::string format_roughly(double ns) {
  const double seconds = ns / 1e9;
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 90 * 60 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

std::string format_ns(double ns) { return time_unit(ns).format(ns); }

std::string format_duration(Duration duration) { return format_ns(static_cast<double>(duration.count())); }

std::string format_bytes(std::uint64_t bytes) {
  return size_unit(static_cast<double>(bytes)).format(static_cast<double>(bytes));
}

std::string format_count(double count) {
  return fitting(count, std::to_array<Unit>({{"", 1}, {"k", 1e3}, {"M", 1e6}, {"B", 1e9}})).format(count);
}

std::string counted(std::size_t count, std::string_view noun) {
  const bool sibilant = noun.ends_with('s') || noun.ends_with("ch");
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : sibilant ? "es" : "s");
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr double kTenYearsNs = 3.2e17;  // Leaves room to add a duration to the clock.
  const auto ns = parse_quantity(
      text, {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"", 1e9}, {"m", 60e9}, {"h", 3600e9}});
  if (!ns || *ns < 1 || *ns > kTenYearsNs) return std::nullopt;
  return Duration(std::llround(*ns));
}

std::optional<double> parse_bytes(std::string_view text) {
  return parse_quantity(text, {{"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
}

std::optional<double> parse_percentage(std::string_view text) {
  return parse_quantity(text, {{"%", 0.01}, {"", 0.01}});
}

}  // namespace wisdom
