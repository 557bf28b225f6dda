#pragma once

#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {

/// Whether `model` names something on this machine, or can only have been meant to.
[[nodiscard]] bool is_local(const std::string& model);

[[nodiscard]] Located locate_local(const Request& request);

}  // namespace wisdom::hub
