#pragma once

#include "wisdom/compare/bisection.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// The commit or the range, then a chart of what was measured, and the culprit against its parent.
[[nodiscard]] Document bisection_view(const compare::Bisection& bisection);

/// The same as one HTML file.
[[nodiscard]] std::string bisection_page(const compare::Bisection& bisection);

}  // namespace wisdom::report
