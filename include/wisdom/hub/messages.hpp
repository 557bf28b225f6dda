#pragma once

#include <string>
#include <string_view>

namespace wisdom::hub {

/// A message, ours or a worker's, with `org/name` in place of the cache's folder of each model that was asked for by
/// that name. Where the user must act on the very file, the message keeps its path, or gains a line with it.
[[nodiscard]] std::string with_model_names(std::string_view message);

}  // namespace wisdom::hub
