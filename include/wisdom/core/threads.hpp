#pragma once

#include <cstddef>
#include <functional>

namespace wisdom {

/// Calls `task` with each number below `count`, on a few threads, and throws what one of them threw.
/// Never while something is being timed.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace wisdom
