#include "wisdom/protocol/stage.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

namespace wisdom::protocol {

const ServerStage* server_stage(std::string_view stage) {
  static constexpr std::array kWords{
      ServerStage{"startup", "until it listens", "before it listened", "starting the server until its port is open"},
      ServerStage{"checkpoint", "until it is ready", "before it was ready",
                  "waiting, once it listens, until the server says that it is ready"},
      ServerStage{"first_inference", "until it first answers", "before its first answer",
                  "waiting, once it is ready, for a whole answer, with any loading that the server put off"}};
  const auto* found = std::ranges::find(kWords, stage, &ServerStage::stage);
  return found != kWords.end() ? found : nullptr;
}

Stage stage_named(std::string_view name) {
  const auto* found = std::ranges::find(kStageNames, name);
  if (found == kStageNames.end()) throw std::invalid_argument(fmt::format("there is no stage \"{:.40}\"", name));
  return static_cast<Stage>(found - kStageNames.begin());
}

}  // namespace wisdom::protocol
