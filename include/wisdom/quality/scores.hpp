#pragma once

#include "wisdom/record/run.hpp"

namespace wisdom::quality {

/// Scores the answers of a case whose sentences all have references, from what its record holds. Where there is no
/// score, or one would mislead, a warning says why.
void add_scores(record::Case& result);

}  // namespace wisdom::quality
