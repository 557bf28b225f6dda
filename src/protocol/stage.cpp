#include "wisdom/protocol/stage.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace wisdom::protocol {

Stage stage_named(std::string_view name) {
  const auto* found = std::ranges::find(kStageNames, name);
  if (found == kStageNames.end()) throw std::invalid_argument(fmt::format("there is no stage \"{:.40}\"", name));
  return static_cast<Stage>(found - kStageNames.begin());
}

}  // namespace wisdom::protocol
