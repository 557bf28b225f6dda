#pragma once

#include "wisdom/worker/engine.hpp"

namespace wisdom::worker {

/// Runs a model's hot loops under Google Benchmark, whose flags are in `words`, and returns the exit code.
///
/// It reads one message from the front end: a `LoadRequest` with `batches` and a `context` of strings. It sends what
/// the library prints as `stdout` and `stderr` messages, and ends with `done`, `error`, or `refused` for a bad flag.
[[nodiscard]] int serve_micro(const Engine& engine, int count, char** words);

}  // namespace wisdom::worker
