#include <omp.h>

#include "int8.hpp"
#include "sweep.hpp"

namespace wisdom::libtorch::kernels {
namespace {

/// So many rows stay in the cache while every panel passes over them.
constexpr std::int64_t kRowsInBlock = 192;
/// Up to so many rows, a product waits for its weights, so fetching its outputs ahead gains nothing.
constexpr std::int64_t kMostRowsWaitingForWeights = 32;
/// Below so many weights times rows, waking the other threads costs more than it gains.
constexpr std::int64_t kLeastSharedWork = 1 << 16;

[[gnu::always_inline]] inline void finish(const Product& job, std::int64_t row, std::int64_t panel, Line line) {
  const auto first_output = panel * kPanelWidth;
  const auto count = job.outputs - first_output;
  if (row + kMostTileRows < job.rows && job.rows > kMostRowsWaitingForWeights) {
    // The next tile's lines, which another core may hold.
    const auto below = (row + kMostTileRows) * job.outputs + first_output;
    __builtin_prefetch(job.output + below, 1);
    if (job.residual != nullptr) __builtin_prefetch(job.residual + below);
  }
  const auto add = [&](const float* values) {
    const auto more = load_line(values + first_output, count);
    line = {line.low + more.low, line.high + more.high};
  };
  if (job.bias != nullptr) add(job.bias);
  if (job.activation != Activation::none)
    line = {activate(line.low, job.activation), activate(line.high, job.activation)};
  if (job.residual != nullptr) add(job.residual + row * job.outputs);
  store_line(line, job.output + row * job.outputs + first_output, count);
}

[[gnu::flatten]] void multiply_block(const Product& job, Packing packing, std::int64_t first_row, std::int64_t rows) {
  thread_local std::vector<Line> quantized;
  const auto& tiles = tiles_for(packing);
  const auto steps = steps_in_panel(job.inputs, packing), lines = lines_in_panel(job.inputs, packing);
  const auto all_panels = blocks(job.outputs, kPanelWidth);
  const auto* input = job.input + first_row * job.inputs;
  auto* bytes = packing == Packing::int8 ? as_values(at_least(quantized, blocks(rows * lines, kPanelWidth))) : nullptr;
#pragma omp parallel if (rows * job.inputs * job.outputs >= kLeastSharedWork)
  {
    const auto first = all_panels * omp_get_thread_num() / omp_get_num_threads();
    const auto count = all_panels * (omp_get_thread_num() + 1) / omp_get_num_threads() - first;
    const auto* panels = reinterpret_cast<const Line*>(job.packed) + first * lines;
    if (packing == Packing::int8) {
#pragma omp for schedule(static)
      for (std::int64_t row = 0; row < rows; ++row)
        quantize_row(input + row * job.inputs, job.inputs, bytes + row * lines);
      sweep(tiles, {bytes, rows, lines, panels, count, lines, steps},
            [&](std::int64_t row, std::int64_t panel, const Line& sums) {
              finish(job, first_row + row, first + panel,
                     dequantize(sums, bytes + row * lines + steps, panels + panel * lines + steps));
            });
    } else {
      sweep(tiles, {input, rows, job.inputs, panels, count, lines, steps},
            [&](std::int64_t row, std::int64_t panel, const Line& sums) {
              finish(job, first_row + row, first + panel, sums);
            });
    }
  }
}

}  // namespace

void multiply(const Product& product, Packing packing) {
  for (std::int64_t left = blocks(product.rows, kRowsInBlock), first = 0; left > 0; --left) {
    const auto rows = (product.rows - first) / left;
    multiply_block(product, packing, first, rows);
    first += rows;
  }
}

}  // namespace wisdom::libtorch::kernels
