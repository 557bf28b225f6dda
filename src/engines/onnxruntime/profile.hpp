#pragma once

#include <onnxruntime_cxx_api.h>

#include "wisdom/core/files.hpp"

namespace wisdom::onnxruntime {

/// Makes `session`, with the runtime's profiler on, and leaves it for `trace`, which it must outlive.
/// That profiler starts with a session or never.
void open_profiled(Ort::Session& session, const Ort::Env& environment, const fs::path& graph,
                   Ort::SessionOptions& options);

}  // namespace wisdom::onnxruntime
