#include "probe.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>
#include <vector>

namespace wisdom::runner {
namespace {

// Four lanes, written out so that the work is the same under every compiler and flag.
using Lanes = float __attribute__((vector_size(16)));

constexpr std::size_t kBufferLanes = std::size_t{1} << 20U;  // 16 MiB
constexpr std::size_t kRoundLanes = kBufferLanes / 8;
constexpr int kStepsPerValue = 4;

/// Like a matrix product, it streams values and keeps many sums going, so a neighbour on the same core slows it.
float one_round(const Lanes* values) {
  std::array<Lanes, 8> sums{};
  for (std::size_t at = 0; at < kRoundLanes; at += sums.size()) {
    for (int step = 0; step < kStepsPerValue; ++step) {
#pragma GCC unroll 8
      for (std::size_t sum = 0; sum < sums.size(); ++sum) sums[sum] = sums[sum] * 0.5F + values[at + sum];
    }
  }
  Lanes total{};
  for (const auto& sum : sums) total += sum;
  return total[0] + total[1] + total[2] + total[3];
}

Duration time_rounds(const std::vector<Lanes>& buffer, std::size_t first_round, Duration effort) {
  const auto start = Clock::now();
  for (std::size_t rounds = 1;; ++rounds) {
    [[maybe_unused]] const volatile float kept =
        one_round(&buffer[(first_round + rounds) * kRoundLanes % kBufferLanes]);
    if (const auto took = Clock::now() - start; took >= effort) return took / rounds;
  }
}

}  // namespace

Duration run_probe(int threads, Duration effort) {
  static const std::vector<Lanes> buffer(kBufferLanes, Lanes{1, 2, 3, 4});
  std::vector<Duration> times(static_cast<std::size_t>(threads));
  {
    std::vector<std::jthread> others;
    for (std::size_t index = 1; index < times.size(); ++index) {
      others.emplace_back([&, index] { times[index] = time_rounds(buffer, 3 * index, effort); });
    }
    times[0] = time_rounds(buffer, 0, effort);
  }
  return std::ranges::max(times);
}

}  // namespace wisdom::runner
