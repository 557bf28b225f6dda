#pragma once

#include "wisdom/engines/tasks/graph.hpp"

namespace wisdom::engines {

/// A tensor for each port, by the rules of "Tensors" in docs/worker-protocol.md.
[[nodiscard]] std::vector<protocol::Tensor> feed(const std::vector<Port>& ports, const protocol::Batch& batch,
                                                 const Settings& settings);

}  // namespace wisdom::engines
