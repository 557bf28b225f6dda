#pragma once

#include <vector>

#include "wisdom/report/table.hpp"

namespace wisdom::report {

/// A table's header and rows as lines of at most `most_columns`. To fit, it clips texts, leaves out spare columns,
/// wraps headers and names, and at last goes on in a further table that repeats the first column.
[[nodiscard]] std::vector<Paragraph> table_lines(const Table& table, std::size_t most_columns);

}  // namespace wisdom::report
