#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// Moses' non-breaking prefixes: abbreviations that keep their full stop.
struct Prefixes {
  std::set<std::string, std::less<>> always, before_numbers;
};

/// Polish, or else English, which is also Moses' choice for a language that it has no list for.
[[nodiscard]] Prefixes built_in_prefixes(std::string_view language);

/// Whether Moses has a list for it that isn't built in.
[[nodiscard]] bool lacks_prefixes(std::string_view language);

/// One a line, with `#NUMERIC_ONLY#` after those that count only before a number. A `#` starts a comment line.
[[nodiscard]] Prefixes read_prefixes(const fs::path& path);

}  // namespace wisdom::text
