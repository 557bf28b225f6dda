#pragma once

#include "wisdom/engines/common/graph.hpp"

namespace wisdom::engines {

/// A tensor for each port, by the rules of "Tensors" in docs/worker-protocol.md.
[[nodiscard]] std::vector<protocol::Tensor> feed(const std::vector<Port>& ports, const protocol::Batch& batch,
                                                 const protocol::Settings& settings);

}  // namespace wisdom::engines
