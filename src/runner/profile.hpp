#pragma once

#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {

/// Runs one more process for a case that ended ok. Whatever happens to it is in the profile.
[[nodiscard]] record::Profile profile_case(const record::Case& result, const Measurement& measurement,
                                           const Observer& observer);

}  // namespace wisdom::runner
