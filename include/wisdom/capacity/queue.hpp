#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wisdom/core/units.hpp"

/// Who gets which requests, and when. Nothing here reads a clock: times count from the start of a trial.
namespace wisdom::capacity {

/// A Poisson process, given that `count` requests fall in `count / rate` seconds. Left to chance, a short trial's real
/// rate would be off by several percent, which near the ceiling changes the waits severalfold.
[[nodiscard]] std::vector<Duration> poisson_arrivals(double rate, std::size_t count, std::uint32_t seed);

/// Which of `inputs` inputs each of `count` requests carries: each as often as any other, and shuffled within stretches
/// of `stretch` requests, or of all the inputs if those are more.
[[nodiscard]] std::vector<std::size_t> deal_inputs(std::size_t inputs, std::size_t count, std::size_t stretch,
                                                   std::uint32_t seed);

/// Requests, and the rules by which they are served.
struct Traffic {
  std::vector<Duration> due;  ///< Ascending.
  std::vector<std::size_t> inputs;
  std::size_t workers = 1;  ///< For a server, the most requests in flight.
  std::size_t largest_batch = 1;
  Duration max_wait{};                 ///< Of the oldest request, for its batch to fill.
  Duration closing = Duration::max();  ///< No call begins later.
};

struct Claim {
  std::size_t first = 0;
  std::size_t count = 0;
  Duration start{};
};

/// First come, first served, by the worker that has been free the longest. Since every due time is known, a free worker
/// claims its next batch at once and sleeps until it starts, and nobody has to hand requests over.
class Queue {
 public:
  explicit Queue(const Traffic& traffic) : traffic_(&traffic) {}

  /// For a worker that is free from `now`. Empty once there is nothing left to begin.
  [[nodiscard]] std::optional<Claim> claim(Duration now);

 private:
  const Traffic* traffic_;
  std::size_t next_ = 0;
};

}  // namespace wisdom::capacity
