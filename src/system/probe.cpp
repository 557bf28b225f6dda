#include "wisdom/system/probe.hpp"

#include <array>
#include <vector>

#include "lockstep.hpp"

namespace wisdom::system {
namespace {

// Four lanes, written out so that the work is the same under every compiler and flag.
using Lanes = float __attribute__((vector_size(16)));

constexpr std::size_t kWeightLanes = std::size_t{1} << 21U;  // 32 MiB
constexpr std::size_t kActivationLanes = 2048;               // 32 KiB
constexpr std::size_t kWeightsPerActivation = 8;
constexpr std::size_t kUntimedSteps = 20;

struct alignas(64) Activations {
  std::array<Lanes, kActivationLanes> values{};
};

/// A step is like a layer of a model: each thread streams weights, reads what its neighbour wrote in the last step,
/// and waits for all the others. So it slows with a shared core, with busy memory, and with the distance between cores.
class Probe {
 public:
  explicit Probe(std::size_t threads) : threads_(threads), activations_(2 * threads) {}

  void compute(std::size_t thread, std::size_t step) {
    static const std::vector<Lanes> all_weights(kWeightLanes, Lanes{1, 2, 3, 4});
    const auto* weights =
        &all_weights[(step * threads_ + thread) * kActivationLanes * kWeightsPerActivation % kWeightLanes];
    const auto& input = activations_[2 * ((thread + 1) % threads_) + step % 2].values;
    auto& output = activations_[2 * thread + (step + 1) % 2].values;
    for (std::size_t at = 0; at < kActivationLanes; ++at) {
      Lanes sum = input[at];
#pragma GCC unroll 8
      for (std::size_t weight = 0; weight < kWeightsPerActivation; ++weight) sum = sum * 0.5F + *weights++;
      output[at] = sum;
    }
  }

 private:
  std::size_t threads_;
  std::vector<Activations> activations_;
};

}  // namespace

Duration run_probe(int threads, Duration effort) {
  const auto count = static_cast<std::size_t>(threads);
  Probe probe(count);
  return time_lockstep(count, kUntimedSteps, effort,
                       [&](std::size_t thread, std::size_t step) { probe.compute(thread, step); });
}

}  // namespace wisdom::system
