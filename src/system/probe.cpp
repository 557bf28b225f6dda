#include "wisdom/system/probe.hpp"

#include <array>
#include <atomic>
#include <thread>
#include <vector>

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
  Probe(std::size_t threads, Duration effort) : threads_(threads), effort_(effort), activations_(2 * threads) {}

  void work(std::size_t thread) {
    for (std::size_t step = 0; !done_; ++step) {
      compute(thread, step);
      if (++arrived_ == threads_ * (step + 1)) end_step(step + 1);
      for (int spins = 0; ended_ <= step; ++spins) {
        if (spins > 100'000) std::this_thread::yield();
      }
    }
  }

  [[nodiscard]] Duration step_time() const { return step_time_; }

 private:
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

  /// By the last thread to arrive, while the others wait.
  void end_step(std::size_t steps) {
    const auto now = Clock::now();
    if (steps <= kUntimedSteps) start_ = now;
    if (now - start_ >= effort_) {
      step_time_ = (now - start_) / (steps - kUntimedSteps);
      done_ = true;
    }
    ended_ = steps;
  }

  std::size_t threads_;
  Duration effort_;
  std::vector<Activations> activations_;
  Clock::time_point start_;
  Duration step_time_{};
  std::atomic<std::size_t> arrived_ = 0, ended_ = 0;
  std::atomic<bool> done_ = false;
};

}  // namespace

Duration run_probe(int threads, Duration effort) {
  Probe probe(static_cast<std::size_t>(threads), effort);
  std::vector<std::jthread> others;
  for (int thread = 1; thread < threads; ++thread) others.emplace_back(&Probe::work, &probe, thread);
  probe.work(0);
  return probe.step_time();
}

}  // namespace wisdom::system
