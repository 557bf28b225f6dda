#pragma once

#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {

/// Whether `model` names something on this machine, or can only have been meant to.
[[nodiscard]] bool is_local(const std::string& model);

[[nodiscard]] Located locate_local(const Request& request);

/// Symbolic links are kept: the folder of a file in a snapshot is the snapshot, not the cache's blobs.
[[nodiscard]] fs::path absolute_folder(const fs::path& folder);

}  // namespace wisdom::hub
