#pragma once

#include <cstddef>
#include <memory>

namespace wisdom::libtorch {

/// Uninitialised memory for weights, aligned to a cache line, and in huge pages where the kernel gives them. With small
/// pages, which of them share a line of the caches differs from process to process, and so does the speed.
[[nodiscard]] std::shared_ptr<std::byte> memory_for_weights(std::size_t bytes);

}  // namespace wisdom::libtorch
