#pragma once

#include <string>
#include <vector>

namespace wisdom {

/// The first match of a POSIX extended regular expression, then each of its groups. Empty if there is none.
/// Not `std::regex`, which takes longer to compile than most modules.
[[nodiscard]] std::vector<std::string> find_pattern(const char* pattern, const std::string& text);

}  // namespace wisdom
