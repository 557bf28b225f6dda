#pragma once

#include "wisdom/compare/comparison.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// The verdict in a line, then the figures and what explains them for at most `most_cases`, the worst first.
[[nodiscard]] Document comparison_view(const compare::Comparison& comparison, std::size_t most_cases);

/// What casts doubt on the measurements of those cases.
[[nodiscard]] Document comparison_warnings(const compare::Comparison& comparison, std::size_t most_cases);

}  // namespace wisdom::report
