#pragma once

#include <optional>
#include <string_view>

#include "wisdom/protocol/lines.hpp"

namespace wisdom::worker {

inline constexpr std::string_view kOutOfMemory =
    "the worker could not allocate memory\n  Use a smaller --batch, or give it more memory.";

/// Whether the front end started this process. If not, it says so on stderr.
[[nodiscard]] bool has_front_end();

/// Ends the process if the front end is gone.
void send(std::string_view type, Json body);

/// Empty once the front end is gone.
[[nodiscard]] std::optional<Json> receive(protocol::LineBuffer& lines);

}  // namespace wisdom::worker
