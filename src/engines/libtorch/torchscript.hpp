#pragma once

#include "wisdom/engines/tasks/graph.hpp"

namespace wisdom::libtorch {

[[nodiscard]] std::unique_ptr<engines::Graph> open_torchscript(const protocol::LoadRequest& request,
                                                               const worker::TimeStage& time_stage);

}  // namespace wisdom::libtorch
