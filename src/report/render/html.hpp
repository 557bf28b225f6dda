#pragma once

#include <string>

#include "page.hpp"

namespace wisdom::report {

/// One file that needs no other.
[[nodiscard]] std::string to_html(const Page& page);

}  // namespace wisdom::report
