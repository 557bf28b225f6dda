#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wisdom/core/files.hpp"

namespace wisdom::hub {

/// Keeps one line under a relative path in our own cache folder, if that can be written: a memo is never needed.
void remember(const fs::path& key, std::string_view line);

/// The line may be cut short, if another process is writing it.
[[nodiscard]] std::optional<std::string> recall(const fs::path& key);

}  // namespace wisdom::hub
