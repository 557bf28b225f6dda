#pragma once

#include "wisdom/core/units.hpp"

namespace wisdom::runner {

/// The time that the slowest of `threads` takes for a fixed round of arithmetic and memory traffic, as a mean over
/// about `effort`. It moves with the machine and never with the model. Stored runs hold it, so the round stays as it
/// is.
[[nodiscard]] Duration run_probe(int threads, Duration effort);

}  // namespace wisdom::runner
