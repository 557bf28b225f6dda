#pragma once

#include <string>

namespace wisdom::cli {

/// docs/flags.md: all commands and their flags, as Markdown.
[[nodiscard]] std::string reference_page();

}  // namespace wisdom::cli
