#pragma once

#include "wisdom/compare/history.hpp"
#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// "Slower since …", for the largest few slowdowns that stand.
[[nodiscard]] std::vector<Paragraph> standing_slowdowns(const compare::History& history);

/// A row for each lasting change.
[[nodiscard]] Table changes_table(const compare::History& history);

[[nodiscard]] Document history_view(const compare::History& history);

}  // namespace wisdom::report
