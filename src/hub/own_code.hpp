#pragma once

#include "source.hpp"

/// The Python files that come with a model. Each name is that of a file in the same folder.
namespace wisdom::hub {

/// Those that a config's `auto_map` names, by repository. The model's own are under the empty name.
[[nodiscard]] std::map<std::string, Names> mapped_code(const fs::path& config);

/// Those that a Python file imports relatively.
[[nodiscard]] Names imported_code(const fs::path& source);

}  // namespace wisdom::hub
