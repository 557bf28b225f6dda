#include <algorithm>

#include "wisdom/backends/backend.hpp"
#include "wisdom/runner/measurement.hpp"
#include "wisdom/system/yardstick.hpp"

// How a measurement reads the machine's speed between its timed passes.
namespace wisdom::runner {
namespace {

using namespace std::chrono_literals;

/// Of the model's time between two readings. A shared machine changes speed about as fast.
constexpr Duration kBetweenReadings = 100ms;
constexpr int kMostStretches = 30;
/// A reading takes this part of the model's time, within bounds.
constexpr int kPartForReading = 6;
constexpr Duration kShortestReading = 10ms, kLongestReading = 60ms;
/// Below the first, readings would be too few. Above the second, they would be too far apart.
constexpr Duration kLeastTimed = 300ms, kLongestPass = 2s;

/// A pause before a call is what `--idle` measures, and a server or a GPU has neighbours of its own.
bool suits_yardstick(const Settings& settings) {
  return system::has_yardstick() && !settings.idle && !settings.requests && settings.device == "cpu" &&
         !backends::is_served(settings);
}

}  // namespace

void Measurement::time_beside_yardstick(int passes, Duration pass) {
  pass = std::min(pass, 2 * kLongestPass);
  if (result_.processes.size() == 1 && suits_yardstick(result_.settings) && pass <= kLongestPass &&
      pass * passes >= kLeastTimed)
    result_.yardstick_version = system::kYardstickVersion;
  if (!result_.yardstick_version) return time_batches(0, batch_count(), passes);

  const auto stretches =
      std::clamp<Duration::rep>(pass * passes / kBetweenReadings, 1, std::min(passes, kMostStretches));
  const auto read = [&] {
    pause();
    result_.processes.back().yardstick.push_back(system::read_yardstick(
        std::min(*result_.settings.threads, system::this_machine().cores),
        std::clamp(pass * passes / stretches / kPartForReading, kShortestReading, kLongestReading)));
    resume();
  };
  for (Duration::rep stretch = 0; stretch < stretches; ++stretch) {
    read();
    // It wakes the worker's threads, and brings back into the caches what the yardstick pushed out.
    Inferred discarded;
    infer({batches_.data(), 1}, 1, Prefixes::Use::warm_up, discarded);
    time_batches(0, batch_count(), static_cast<int>(passes * (stretch + 1) / stretches - passes * stretch / stretches));
  }
  read();
}

}  // namespace wisdom::runner
