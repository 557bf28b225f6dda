#pragma once

#include "wisdom/core/units.hpp"

namespace wisdom::system {

/// The time that `threads` take for a fixed step of work, as a mean over about `effort`. It moves with the machine and
/// never with the model. Stored runs hold it, so the step stays as it is.
[[nodiscard]] Duration run_probe(int threads, Duration effort);

}  // namespace wisdom::system
