// Prints what two threads of this machine can do at most, for the benchmarks of the native engine. It shares no code
// with the engine's kernels.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <thread>

#include <sys/mman.h>

namespace {

constexpr int kThreads = 2;
constexpr int kSums = 12;
constexpr int kSteps = 5'000'000;
constexpr std::size_t kBytes = std::size_t{256} << 20U;  // As many as a small model's weights, and more than a cache.

using Narrow [[gnu::vector_size(32)]] = float;
using Wide [[gnu::vector_size(64)]] = float;

volatile float sink = 1;

template <class Vector>
[[gnu::always_inline]] inline void multiply() {
  std::array<Vector, kSums> sums{};
  for (auto& sum : sums) sum += sink;
  const Vector factor = sums[0] / 2;
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = sum * factor + factor;
  }
  for (const auto& sum : sums) {
    for (std::size_t lane = 0; lane < sizeof sum / sizeof(float); ++lane) sink = sum[lane];
  }
}

[[gnu::target("avx2,fma")]] void multiply_narrow() { multiply<Narrow>(); }
[[gnu::target("avx512f")]] void multiply_wide() { multiply<Wide>(); }

/// A word of each cache line, in several streams, since one doesn't fill the way to the memory.
void read(const std::uint64_t* words, std::size_t count) {
  constexpr std::size_t kStreams = 4, kWordsInLine = 8;
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < count / kStreams - 1024; at += kWordsInLine) {
    for (std::size_t stream = 0; stream < kStreams; ++stream) {
      const auto* word = words + stream * (count / kStreams - 200) + at;
      __builtin_prefetch(word + 16 * kWordsInLine, 0, 2);
      sum += *word;
    }
  }
  sink = static_cast<float>(sum % 2 + 1);
}

/// The least of many tries.
double seconds(const auto& work) {
  double least = 1e9;
  for (int round = 0; round < 40; ++round) {
    const auto start = std::chrono::steady_clock::now();
    {
      const std::jthread other([&] { work(1); });
      work(0);
    }
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

}  // namespace

int main() {
  const bool wide = __builtin_cpu_supports("avx512f");
  const auto arithmetic = seconds([&](int /*thread*/) { (wide ? multiply_wide : multiply_narrow)(); });
  void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return 1;
  madvise(memory, kBytes, MADV_HUGEPAGE);
  auto* words = static_cast<std::uint64_t*>(memory);
  const auto each = kBytes / sizeof *words / kThreads;
  std::fill_n(words, each * kThreads, 3);
  const auto reading = seconds([&](int thread) { read(words + thread * each, each); });
  std::printf(R"({"operations_per_second": %.4g, "bytes_per_second": %.4g})",
              2.0 * kThreads * kSums * kSteps * (wide ? 16 : 8) / arithmetic, kBytes / reading);
}
