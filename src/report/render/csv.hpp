#pragma once

#include <string>
#include <string_view>

#include "wisdom/report/table.hpp"

namespace wisdom::report {

/// Quotes alone don't stop a spreadsheet from running a formula; an apostrophe before it does.
/// Text that begins with one gets another, so that a reader can always take the first off.
[[nodiscard]] std::string csv_field(std::string_view text);

/// One row of headers, and the rows with all their digits.
[[nodiscard]] std::string to_csv(const Table& table);

}  // namespace wisdom::report
