#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "wisdom/core/units.hpp"

namespace wisdom::system {

/// Calls `compute(thread, step)` on so many threads, which wait for each other after each step as a model's do after
/// each layer. Returns the mean time of a step, over about `effort` after the first `untimed`.
Duration time_lockstep(std::size_t threads, std::size_t untimed, Duration effort, const auto& compute) {
  Clock::time_point start;
  Duration step_time{};
  std::atomic<std::size_t> arrived = 0, ended = 0;
  std::atomic<bool> done = false;
  // By the last thread to arrive, while the others wait.
  const auto end_step = [&](std::size_t steps) {
    const auto now = Clock::now();
    if (steps <= untimed) start = now;
    if (now - start >= effort) {
      step_time = (now - start) / (steps - untimed);
      done = true;
    }
    ended = steps;
  };
  const auto work = [&](std::size_t thread) {
    for (std::size_t step = 0; !done; ++step) {
      compute(thread, step);
      if (++arrived == threads * (step + 1)) end_step(step + 1);
      for (int spins = 0; ended <= step; ++spins) {
        if (spins > 100'000) std::this_thread::yield();
      }
    }
  };
  std::vector<std::jthread> others;
  for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
  work(0);
  return step_time;
}

}  // namespace wisdom::system
