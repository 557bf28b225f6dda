#pragma once

#include <optional>
#include <string>

#include "wisdom/core/files.hpp"

namespace wisdom::system {

/// The commit of the git checkout that holds this file or folder, if one does.
[[nodiscard]] std::optional<std::string> commit_at(const fs::path& path);

}  // namespace wisdom::system
