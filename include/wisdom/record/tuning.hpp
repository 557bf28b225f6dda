#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What `tune` found, beside the cases that it measured.
namespace wisdom::record {

/// How a contender's part in the search ended.
enum class Fate { baseline, reference, winner, unconfirmed, beaten, other_answers, over_budget, failed, untried };

inline constexpr auto kFateNames = std::to_array<std::string_view>(
    {"baseline", "reference", "winner", "unconfirmed", "beaten", "other_answers", "over_budget", "failed", "untried"});

[[nodiscard]] constexpr std::string_view name_of(Fate fate) { return kFateNames[static_cast<std::size_t>(fate)]; }

/// A way to run the model.
struct Contender {
  std::string name;  ///< The id of its case, if it was measured.
  Fate fate = Fate::untried;
  std::optional<std::string> reason;
  std::optional<double> agreement;  ///< With the baseline's answers.
  std::optional<std::uint64_t> disk_bytes;
};

/// A figure of the baseline and of the search's leader, from their fresh pairs.
struct Gain {
  std::string figure;
  double before = 0, after = 0;
  double speedup = 1, low = 1, high = 1;  ///< 2 is half the time or memory.
};

struct Tuning {
  std::string goal;  ///< A metric's key.
  double min_agreement = 0;
  std::optional<std::string> measure;  ///< What agreement is here, as in "least cosine".
  std::size_t inputs = 0;              ///< Whose answers were checked. The cases hold those that were timed.
  std::vector<Contender> ranking;
  std::vector<Gain> gains;  ///< The goal's first.
  std::size_t pairs = 0;
  std::optional<double> read_rate;  ///< Of the baseline's weights, in bytes a second.
  bool interrupted = false;
  std::optional<std::string> to_deploy;  ///< What the winner needs that its files don't hold, in sentences.
  std::vector<std::string> check;        ///< The command that measures the winner's gain again.
  std::vector<std::string> notes;

  /// Null if there is none.
  [[nodiscard]] const Contender* first_with(Fate fate) const {
    for (const auto& contender : ranking) {
      if (contender.fate == fate) return &contender;
    }
    return nullptr;
  }
};

}  // namespace wisdom::record
