#pragma once

#include "wisdom/core/files.hpp"

namespace wisdom::backends {

/// The folder of a small BERT with random weights, the same on every machine. The first call writes it into the
/// user's cache.
[[nodiscard]] fs::path demo_folder();

}  // namespace wisdom::backends
