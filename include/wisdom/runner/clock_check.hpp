#pragma once

#include <optional>
#include <string>

#include "wisdom/protocol/messages.hpp"

namespace wisdom::runner {

/// Holds the times that a worker gives for its calls against our own clock.
class ClockCheck {
 public:
  /// For one request, which took `observed` from our side.
  void add(const protocol::Samples& samples, Duration observed);

  /// A warning, if they cannot both be right.
  [[nodiscard]] std::optional<std::string> doubt(const Settings& settings) const;

 private:
  Duration claimed_{}, observed_{};
  std::int64_t requests_ = 0;
  std::int64_t calls_ = 0;
};

}  // namespace wisdom::runner
