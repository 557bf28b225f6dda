#pragma once

#include <functional>
#include <string>
#include <vector>

#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {

/// Where the text of Google Benchmark goes, as it comes.
struct Streams {
  std::function<void(std::string_view)> out, err;
};

/// Runs the hot loops of a model that is already fetched, under Google Benchmark with these flags.
/// Throws `Fault::input` for a flag that it refuses, and `WorkerLost` or another fault if the model fails.
void run_micro(const Job& job, const std::vector<std::string>& flags, const Streams& streams);

}  // namespace wisdom::runner
