#pragma once

#include <string>

#include "wisdom/engines/common/config_file.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::engines {

/// The task that the settings ask for, else the one that the model's files declare.
[[nodiscard]] std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config);

}  // namespace wisdom::engines
