#pragma once

#include <functional>
#include <string_view>

#include "wisdom/worker/engine.hpp"

namespace wisdom::worker {

/// Runs a stage, or a step within one. The profiled process keeps when it ran, and for a stage what it used.
void watch_stage(protocol::Stage stage, const std::function<void()>& work);
void watch_step(std::string_view name, const std::function<void()>& work);

/// Obeys a `profile` request.
void profile(const Engine& engine, Model& model, const protocol::InferRequest& request);

}  // namespace wisdom::worker
