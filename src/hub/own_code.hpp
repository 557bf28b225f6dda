#pragma once

#include "source.hpp"

/// The Python files that come with a model. Each name is that of a file in the same folder.
namespace wisdom::hub {

/// Those that the `auto_map` of config.json or tokenizer_config.json names.
[[nodiscard]] Names mapped_code(const fs::path& config);

/// Those that a Python file imports relatively.
[[nodiscard]] Names imported_code(const fs::path& source);

}  // namespace wisdom::hub
