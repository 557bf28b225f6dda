#pragma once

#include <string>

#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::engines {

/// The task that the settings ask for, else the one that the model's files declare.
[[nodiscard]] std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config);

[[nodiscard]] bool takes_pairs(const std::string& task);

/// The refusal of a model whose architecture has no task here.
[[nodiscard]] Error unknown_head(const ConfigFile& config);

}  // namespace wisdom::engines
