#include "wisdom/system/yardstick.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <sys/mman.h>

#include "lockstep.hpp"

#ifdef __x86_64__
#include <immintrin.h>

namespace wisdom::system {
namespace {

// As many weights as all-MiniLM-L6-v2 multiplies, and as many rows as a short sentence has tokens.
constexpr std::size_t kLayers = 36, kRows = 18, kInputs = 384, kOutputs = 768;
constexpr std::size_t kTileRows = 6, kLanes = 8, kPanel = 2 * kLanes;
constexpr std::size_t kUntimedLayers = 8;

constexpr std::size_t kHugePageBytes = 2U << 20U;

struct alignas(kHugePageBytes) Model {
  std::array<float, kLayers * kInputs * kOutputs> weights;
  std::array<std::array<float, kRows * kOutputs>, 2> activations;
};

/// In huge pages, so that where it lies in memory differs little from run to run. Every activation stays 1.
std::unique_ptr<Model> make_model() {
  auto model = std::make_unique_for_overwrite<Model>();
  madvise(model.get(), sizeof(Model), MADV_HUGEPAGE);
  model->weights.fill(1.0F / kInputs);
  for (auto& rows : model->activations) rows.fill(1);
  return model;
}

/// In intrinsics, so that the work is the same under every compiler.
[[gnu::target("avx2,fma")]] void multiply_tile(const float* weights, const float* input, float* output) {
  struct Sums {
    __m256 left, right;
  };
  std::array<Sums, kTileRows> sums{};
  for (std::size_t at = 0; at < kInputs; ++at, weights += kPanel) {
    const auto left = _mm256_load_ps(weights);
    const auto right = _mm256_load_ps(weights + kLanes);
    __builtin_prefetch(weights + 32 * kPanel, 0, 2);
#pragma GCC unroll 6
    for (std::size_t row = 0; row < kTileRows; ++row) {
      const auto value = _mm256_set1_ps(input[row * kOutputs + at]);
      sums[row] = {_mm256_fmadd_ps(value, left, sums[row].left), _mm256_fmadd_ps(value, right, sums[row].right)};
    }
  }
#pragma GCC unroll 6
  for (std::size_t row = 0; row < kTileRows; ++row) {
    _mm256_store_ps(output + row * kOutputs, sums[row].left);
    _mm256_store_ps(output + row * kOutputs + kLanes, sums[row].right);
  }
}

}  // namespace

bool has_yardstick() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

Duration read_yardstick(int threads, Duration effort) {
  static const auto model = make_model();
  const auto count = static_cast<std::size_t>(threads);
  return time_lockstep(count, kUntimedLayers, effort, [&](std::size_t thread, std::size_t step) {
    const auto& input = model->activations[step % 2];
    auto& output = model->activations[1 - step % 2];
    constexpr auto kPanels = kOutputs / kPanel;
    for (auto panel = kPanels * thread / count; panel < kPanels * (thread + 1) / count; ++panel) {
      const auto* weights = &model->weights[(step % kLayers * kPanels + panel) * kInputs * kPanel];
      for (std::size_t row = 0; row < kRows; row += kTileRows)
        multiply_tile(weights, &input[row * kOutputs], &output[row * kOutputs + panel * kPanel]);
    }
  });
}

}  // namespace wisdom::system
#else
bool wisdom::system::has_yardstick() { return false; }
wisdom::Duration wisdom::system::read_yardstick(int /*threads*/, Duration /*effort*/) { return {}; }
#endif
