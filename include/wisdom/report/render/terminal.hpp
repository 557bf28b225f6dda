#pragma once

#include <string>

#include "wisdom/report/document.hpp"

namespace wisdom::report {

enum class Colour { off, on };

[[nodiscard]] std::string to_terminal(const Document& document, Colour colour);

}  // namespace wisdom::report
