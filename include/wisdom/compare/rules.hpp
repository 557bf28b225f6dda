#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace wisdom::compare {

/// The name under which a threshold gates each sentence by itself.
inline constexpr std::string_view kEachSentence = "sentences";

/// As the user typed them. Where a list is empty, the records' own applies.
struct Rules {
  std::vector<std::string> thresholds;
  std::vector<std::string> budgets;
  std::vector<std::string> accepted;  ///< Differences between the runs that are meant.
  std::optional<double> min_agreement;
};

/// "0.99" or "99%". Throws `Fault::input`.
[[nodiscard]] double parse_min_agreement(std::string_view text);

/// Throws `Fault::input`.
void check(const Rules& rules);

/// As shares, by the key of each gated metric.
using Thresholds = std::map<std::string, double, std::less<>>;

/// "10%" sets the three that are always gated; "load=20%" sets one, and
/// gates it if it wasn't. Throws `Fault::input`.
[[nodiscard]] Thresholds parse_thresholds(std::span<const std::string> texts);

}  // namespace wisdom::compare
