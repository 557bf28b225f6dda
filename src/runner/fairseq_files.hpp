#pragma once

#include <optional>

#include "wisdom/runner/resolve.hpp"

namespace wisdom::runner {

/// Empty for any other model. Throws where the flags or the back end don't suit the kind of model that it is.
[[nodiscard]] std::optional<Resolved> resolve_fairseq(const protocol::Settings& settings);

}  // namespace wisdom::runner
