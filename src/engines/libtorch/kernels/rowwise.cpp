#include <cmath>

#include "kernels.hpp"
#include "lanes.hpp"

namespace wisdom::libtorch::kernels {
namespace {

void each_row(std::int64_t rows, std::int64_t width, const auto& work) {
  constexpr std::int64_t kLeastSharedValues = 1 << 13;
  // Even a team of one costs as much as a row.
  if (rows * width < kLeastSharedValues) {
    for (std::int64_t row = 0; row < rows; ++row) work(row);
    return;
  }
#pragma omp parallel for schedule(static)
  for (std::int64_t row = 0; row < rows; ++row) work(row);
}

}  // namespace

void normalize(const Normalization& job) {
  each_row(job.rows, job.width, [job, width = job.width](std::int64_t row) {
    const auto* input = job.input + row * width;
    Floats total{}, squares{};
    for (std::int64_t at = 0; job.centred && at < width; at += kLanes) total += load(input + at, width - at);
    const auto mean = sum(total) / static_cast<float>(width);
    for (std::int64_t at = 0; at < width; at += kLanes) {
      const auto centred = load(input + at, width - at, mean) - mean;
      squares += centred * centred;
    }
    const auto factor = 1 / std::sqrt(sum(squares) / static_cast<float>(width) + job.epsilon);
    for (std::int64_t at = 0; at < width; at += kLanes) {
      const auto count = width - at;
      const auto scaled = (load(input + at, count) - mean) * factor;
      const auto bias = job.bias == nullptr ? Floats{} : load(job.bias + at, count);
      store(scaled * load(job.weight + at, count) + bias, job.output + row * width + at, count);
    }
  });
}

void gate(const Gating& job) {
  each_row(job.rows, job.width, [job, width = job.width](std::int64_t row) {
    const auto* input = job.input + 2 * row * width;
    for (std::int64_t at = 0; at < width; at += kLanes) {
      const auto count = width - at;
      store(activate(load(input + at, count), job.activation) * load(input + width + at, count),
            job.output + row * width + at, count);
    }
  });
}

void rotate(const Rotation& job) {
  each_row(job.rows, job.heads * job.head_width, [job, half = job.head_width / 2](std::int64_t row) {
    const auto* turns = job.turns + row * job.head_width;
    for (std::int64_t at = 0; at < half; at += kLanes) {
      const auto count = half - at;
      const auto cosines = load(turns + at, count), sines = load(turns + half + at, count);
      for (std::int64_t head = 0; head < job.heads; ++head) {
        auto* values = job.values + row * job.stride + head * job.head_width + at;
        const auto x = load(values, count), y = load(values + half, count);
        store(x * cosines - y * sines, values, count);
        store(y * cosines + x * sines, values + half, count);
      }
    }
  });
}

}  // namespace wisdom::libtorch::kernels
