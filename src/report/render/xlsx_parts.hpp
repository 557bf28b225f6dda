#pragma once

#include "wisdom/core/files.hpp"

namespace wisdom::report {

/// Whether each XML part of a workbook that libxlsxwriter wrote reaches its closing tag. The library writes each to a
/// temporary file without checking, and on a full disk packs what fitted and reports success.
[[nodiscard]] bool has_whole_parts(const fs::path& workbook);

}  // namespace wisdom::report
