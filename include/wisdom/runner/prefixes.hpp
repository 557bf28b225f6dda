#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "wisdom/settings/settings.hpp"

namespace wisdom::runner {

/// Starts for prompts, so that a cache which cannot be turned off has none of them. None comes twice in two million.
class Prefixes {
 public:
  /// Each counts for itself, so that two sides get the same for their timed calls, however long each warms up.
  enum class Use { first_answer, answers, warm_up, timed };

  /// A fresh server has the same seed in every run, so that its answers can be compared. One that is running has met
  /// an earlier run's prompts, and gets a new one.
  explicit Prefixes(const Settings& settings);

  [[nodiscard]] std::uint32_t seed() const { return seed_; }
  /// Four common words and a line break, which most vocabularies spell in five tokens.
  [[nodiscard]] std::string next(Use use);
  /// Gives none that these give.
  [[nodiscard]] Prefixes apart() const;

 private:
  std::uint32_t seed_;
  bool apart_ = false;
  std::array<std::uint32_t, 4> counts_{};
};

}  // namespace wisdom::runner
