#pragma once

#include <optional>
#include <span>

#include "wisdom/core/files.hpp"

namespace wisdom::system {

void warm_up(std::span<const fs::path> files);

/// Does nothing on tmpfs, or to pages that a process maps.
void evict(std::span<const fs::path> files);

/// The share of their pages in memory. Empty where the kernel won't say: for a file that we neither own nor may write.
[[nodiscard]] std::optional<double> resident_share(std::span<const fs::path> files);

}  // namespace wisdom::system
