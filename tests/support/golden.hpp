#pragma once

#include "wisdom/core/files.hpp"

namespace wisdom::test {

/// Checks a layout against its file. With WISDOM_UPDATE_GOLDEN set, writes the file instead.
void check_golden(const fs::path& file, const std::string& text);

}  // namespace wisdom::test
