#pragma once

#include <span>
#include <string>

namespace wisdom {

/// Sixteen hex digits that tell one list of texts from another (FNV-1a). Stored ids hold them, so it never changes.
[[nodiscard]] std::string digest(std::span<const std::string> texts);

}  // namespace wisdom
