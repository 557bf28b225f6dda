#pragma once

#include <string>
#include <string_view>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// One of Oniguruma's patterns for PCRE2. Throws `Fault::unsupported` for any syntax that isn't known to mean the same
/// in both. `file` is for messages.
[[nodiscard]] std::string to_pcre2_syntax(std::string_view source, const fs::path& file);

}  // namespace wisdom::text
