#pragma once

#include <string>

#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::engines {

/// The task that the settings ask for, else the one that the model's files declare.
[[nodiscard]] std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config);

[[nodiscard]] bool takes_pairs(const std::string& task);

[[nodiscard]] bool is_python_only(const std::string& task);

/// The class that the config names, if any.
[[nodiscard]] std::string architecture_of(const ConfigFile& config);

/// Whether `--task` is another than that of the model's own head.
[[nodiscard]] bool leaves_out_head(const protocol::LoadRequest& request, const ConfigFile& config);

}  // namespace wisdom::engines
