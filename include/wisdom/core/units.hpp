#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wisdom {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

/// The most that a message or a record may hold, so that the sum of a load's stages cannot overflow.
inline constexpr Duration kLongestDuration(1'000'000'000'000'000'000);

/// A unit that suits some figure, so that the bounds of its interval can be shown in the same one.
struct Unit {
  std::string_view name;
  double size = 1;

  /// The number alone, to about three digits: "61.2".
  [[nodiscard]] std::string digits(double value) const;
  /// "61.2 ms"
  [[nodiscard]] std::string format(double value) const;
};

[[nodiscard]] Unit time_unit(double ns);
/// Decimal: a megabyte is 1,000,000 bytes.
[[nodiscard]] Unit size_unit(double bytes);

[[nodiscard]] std::string format_ns(double ns);
/// "40 s", "12 min", "3.5 h"
[[nodiscard]] std::string format_roughly(double ns);
[[nodiscard]] std::string format_duration(Duration duration);
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);
/// "109 M"
[[nodiscard]] std::string format_count(double count);
/// "1 process", "6 processes"
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// "250us", "800ms", "90s", "20m", "2h" or plain seconds. Empty unless it is such a text and above zero.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);
/// "800MB", "1.5GB", "512MiB". The unit is required.
[[nodiscard]] std::optional<double> parse_bytes(std::string_view text);
/// "5%" or "5", as 0.05.
[[nodiscard]] std::optional<double> parse_percentage(std::string_view text);

}  // namespace wisdom
