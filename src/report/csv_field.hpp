#pragma once

#include <string>
#include <string_view>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {

/// Quotes alone don't stop a spreadsheet from running a formula; an apostrophe before it does.
/// Text that begins with one gets another, so that a reader can always take the first off.
[[nodiscard]] inline std::string csv_field(std::string_view text) {
  const auto first = trim(text).substr(0, 1);
  std::string field = first.find_first_of("=+-@'") == 0 ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace wisdom::report
