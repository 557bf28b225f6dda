#include "int8.hpp"
#include "kernels.hpp"

namespace wisdom::libtorch::kernels {
namespace {

/// So many rows stay in the cache while every panel passes over them.
constexpr std::int64_t kRowsInBlock = 192;
/// Below so many weights times rows, waking the other threads costs more than it gains.
constexpr std::int64_t kLeastSharedWork = 1 << 16;

std::int64_t lines_in_panel(std::int64_t inputs, Packing packing) {
  return packing == Packing::int8 ? blocks(inputs, kInputsInWord) + kTrailer : inputs;
}

void finish(const Product& job, std::int64_t row, std::int64_t first_output, Line line) {
  const auto count = job.outputs - first_output;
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

void multiply_block(const Product& job, Packing packing, std::int64_t first_row, std::int64_t rows) {
  thread_local std::vector<Line> quantized;
  const auto lines = lines_in_panel(job.inputs, packing);
  const auto panels = blocks(job.outputs, kPanelWidth);
  const auto* input = job.input + first_row * job.inputs;
  const auto words = lines - kTrailer;
  auto* bytes = packing == Packing::int8 ? as_values(at_least(quantized, blocks(rows * lines, kPanelWidth))) : nullptr;
#pragma omp parallel if (rows * job.inputs * job.outputs >= kLeastSharedWork)
  {
    if (packing == Packing::int8) {
#pragma omp for schedule(static)
      for (std::int64_t row = 0; row < rows; ++row)
        quantize_row(input + row * job.inputs, job.inputs, bytes + row * lines);
    }
#pragma omp for schedule(static) nowait
    for (std::int64_t index = 0; index < panels; ++index) {
      const auto* panel = reinterpret_cast<const Line*>(job.packed) + index * lines;
      if (packing == Packing::int8) {
        sweep<ByteSteps>({bytes, rows, lines, panel, words}, [&](std::int64_t row, const Line& sums) {
          finish(job, first_row + row, index * kPanelWidth,
                 dequantize(sums, bytes + row * lines + words, panel + words));
        });
      } else {
        sweep<FloatSteps>({input, rows, lines, panel, lines}, [&](std::int64_t row, const Line& sums) {
          finish(job, first_row + row, index * kPanelWidth, sums);
        });
      }
    }
  }
}

}  // namespace

std::int64_t packed_bytes(std::int64_t inputs, std::int64_t outputs, Packing packing) {
  return blocks(outputs, kPanelWidth) * lines_in_panel(inputs, packing) * std::int64_t{sizeof(Line)};
}

void pack(const Source& source, Packing packing, std::byte* packed) {
  const auto inputs = source.row_per_input ? std::ssize(source.rows) : source.row_size;
  const auto outputs = source.row_per_input ? source.row_size : std::ssize(source.rows);
#pragma omp parallel for schedule(static)
  for (std::int64_t first = 0; first < outputs; first += kPanelWidth) {
    thread_local std::vector<Line> unquantized;
    auto* panel = reinterpret_cast<Line*>(packed) + first / kPanelWidth * lines_in_panel(inputs, packing);
    auto* lines = packing == Packing::int8 ? at_least(unquantized, inputs) : panel;
    if (source.row_per_input) {
      for (std::int64_t input = 0; input < inputs; ++input)
        lines[input] = load_line(source.rows[input] + first, outputs - first);
    } else {
      transpose_into(lines, inputs, outputs - first, [&](std::int64_t output) { return source.rows[first + output]; });
    }
    if (packing == Packing::int8) quantize_panel(lines, inputs, panel);
  }
}

void unpack_output(const std::byte* packed, std::int64_t inputs, std::int64_t output, float* row) {
  const auto* panel = reinterpret_cast<const float*>(packed) + output / kPanelWidth * kPanelWidth * inputs;
  for (std::int64_t input = 0; input < inputs; ++input) row[input] = panel[input * kPanelWidth + output % kPanelWidth];
}

void multiply(const Product& product, Packing packing) {
  for (std::int64_t left = blocks(product.rows, kRowsInBlock), first = 0; left > 0; --left) {
    const auto rows = (product.rows - first) / left;
    multiply_block(product, packing, first, rows);
    first += rows;
  }
}

}  // namespace wisdom::libtorch::kernels
