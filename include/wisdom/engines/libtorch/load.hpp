#pragma once

#include <memory>

#include "wisdom/worker/engine.hpp"

namespace wisdom::libtorch {

[[nodiscard]] protocol::EngineInfo engine_info();

[[nodiscard]] std::unique_ptr<worker::Model> load(const protocol::LoadRequest& request,
                                                  const worker::TimeStage& time_stage);

/// See `worker::Engine`. User scopes are layers, and functions are operators.
[[nodiscard]] worker::Traced trace(const std::function<void()>& calls);

}  // namespace wisdom::libtorch
