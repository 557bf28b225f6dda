#pragma once

#include "wisdom/compare/comparison.hpp"

namespace wisdom::compare {

/// Sets the figures of generation and the scores side by side. Where the outputs' lengths differ, the leading reason
/// says so, since they drive the times.
void add_deltas(const record::Case& before, const record::Case& after, CaseComparison& comparison);

}  // namespace wisdom::compare
