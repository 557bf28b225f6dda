#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::report {

/// Text is never read as a formula. An absent number is an empty cell.
using SheetCell = std::variant<std::string, std::optional<double>>;

struct Sheet {
  std::string name;
  std::vector<std::string> headers;
  std::vector<std::vector<SheetCell>> rows;
};

/// Atomically. Rows and text past Excel's limits are left out, and the sheet says so.
void write_sheets(const std::vector<Sheet>& sheets, const fs::path& file);

}  // namespace wisdom::report
