#pragma once

#include <string>

#include "wisdom/report/document.hpp"

namespace wisdom::report {

/// As GitHub reads it.
[[nodiscard]] std::string to_markdown(const Document& document);

}  // namespace wisdom::report
