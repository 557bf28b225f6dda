#pragma once

#include <optional>

#include "wisdom/backends/resolve.hpp"

namespace wisdom::backends {

/// Empty for any other model. Throws where the flags or the back end don't suit the kind of model that it is.
[[nodiscard]] std::optional<Resolved> resolve_fairseq(const Settings& settings);

}  // namespace wisdom::backends
