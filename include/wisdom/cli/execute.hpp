#pragma once

#include <string>
#include <vector>

namespace wisdom::cli {

/// Runs the command that `words` give, which lack the program's name, and returns its exit code.
[[nodiscard]] int execute(const std::vector<std::string>& words);

}  // namespace wisdom::cli
