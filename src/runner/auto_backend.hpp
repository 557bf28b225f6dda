#pragma once

#include <string>

#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {

struct BackendChoice {
  std::string_view backend;
  std::string note;
};

/// For `--backend auto`. Only the native engine knows what it implements, so it is asked to load the model, untimed.
/// Throws what `fetch` throws, and `WorkerLost` if the time runs out.
[[nodiscard]] BackendChoice choose_backend(Settings settings, const inputs::Workload& workload,
                                           const Observer& observer);

}  // namespace wisdom::runner
