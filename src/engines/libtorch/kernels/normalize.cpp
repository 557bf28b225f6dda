#include <cmath>

#include "kernels.hpp"
#include "lanes.hpp"

namespace wisdom::libtorch::kernels {

void normalize(const Normalization& job) {
  constexpr std::int64_t kLeastSharedValues = 1 << 13;
  const auto width = job.width;
#pragma omp parallel for schedule(static) if (job.rows * width >= kLeastSharedValues)
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const auto* input = job.input + row * width;
    Floats total{}, squares{};
    for (std::int64_t at = 0; at < width; at += kLanes) total += load(input + at, width - at);
    const auto mean = sum(total) / static_cast<float>(width);
    for (std::int64_t at = 0; at < width; at += kLanes) {
      const auto centred = load(input + at, width - at, mean) - mean;
      squares += centred * centred;
    }
    const auto factor = 1 / std::sqrt(sum(squares) / static_cast<float>(width) + job.epsilon);
    for (std::int64_t at = 0; at < width; at += kLanes) {
      const auto count = width - at;
      const auto scaled = (load(input + at, count) - mean) * factor;
      store(scaled * load(job.weight + at, count) + load(job.bias + at, count), job.output + row * width + at, count);
    }
  }
}

}  // namespace wisdom::libtorch::kernels
