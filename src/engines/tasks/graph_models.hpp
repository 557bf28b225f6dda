#pragma once

#include "wisdom/engines/tasks/graph.hpp"

namespace wisdom::engines {

[[nodiscard]] std::unique_ptr<worker::Model> make_tensor_model(const Settings& settings, std::unique_ptr<Graph> graph);

[[nodiscard]] std::unique_ptr<worker::Model> make_text_model(const protocol::LoadRequest& request,
                                                             const worker::TimeStage& time_stage,
                                                             const OpenGraph& open);

}  // namespace wisdom::engines
