#pragma once

#include <optional>
#include <span>

#include "wisdom/worker/engine.hpp"

namespace wisdom::worker {

/// The clock's readings during one call. Taking them allocates nothing; all else waits for `samples_of`.
struct TimedCall {
  Clock::time_point start, tokenized, forwarded, end;
  std::optional<Generation> generation;
};

[[nodiscard]] TimedCall time_call(Model& model, Parts parts, const protocol::Batch& batch);

[[nodiscard]] protocol::Samples samples_of(std::span<const TimedCall> calls, Parts parts);

}  // namespace wisdom::worker
