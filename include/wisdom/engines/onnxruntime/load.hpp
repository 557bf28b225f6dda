#pragma once

#include <memory>

#include "wisdom/worker/engine.hpp"

namespace wisdom::onnxruntime {

[[nodiscard]] protocol::EngineInfo engine_info();

[[nodiscard]] std::unique_ptr<worker::Model> load(const protocol::LoadRequest& request,
                                                  const worker::TimeStage& time_stage);

/// See `worker::Engine`.
[[nodiscard]] worker::Traced trace(const std::function<void()>& calls);

}  // namespace wisdom::onnxruntime
