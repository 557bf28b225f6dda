#include "int8.hpp"

namespace wisdom::libtorch::kernels {
namespace {

const float* words_of(const std::byte* row) { return reinterpret_cast<const float*>(row); }

/// From words of two inputs each, to all of the first input's halves and then the second's.
void part_halves(Line& line) {
  using Halves [[gnu::vector_size(32)]] = std::uint16_t;
  const auto low = std::bit_cast<Halves>(line.low), high = std::bit_cast<Halves>(line.high);
  line = {std::bit_cast<Floats>(
              __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)),
          std::bit_cast<Floats>(
              __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31))};
}

/// `rows` are those of up to 16 outputs, and any further ones.
void fill_from_outputs(Line* panel, Packing packing, std::int64_t inputs, std::span<const std::byte* const> rows) {
  const auto steps = steps_in_panel(inputs, packing);
  transpose_into(panel, steps, std::ssize(rows), [&](std::int64_t output) { return words_of(rows[output]); });
  if (packing == Packing::fp16) std::for_each_n(panel, steps, part_halves);
}

void fill_from_inputs(Line* panel, Packing packing, const Source& source, std::int64_t first) {
  const auto inputs = std::ssize(source.rows);
  const auto count = std::min(source.row_size - first, kPanelWidth);
  if (packing == Packing::fp32) {
    for (std::int64_t input = 0; input < inputs; ++input)
      panel[input] = load_line(words_of(source.rows[input]) + first, count);
    return;
  }
  std::fill_n(panel, steps_in_panel(inputs, packing), Line{});
  for (std::int64_t input = 0; input < inputs; ++input) {
    for (std::int64_t lane = 0; lane < count; ++lane) {
      std::memcpy(reinterpret_cast<std::byte*>(panel) + 2 * packed_place(packing, inputs, lane, input),
                  source.rows[input] + 2 * (first + lane), 2);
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
  const auto given = packing == Packing::int8 ? Packing::fp32 : packing;
#pragma omp parallel for schedule(static)
  for (std::int64_t first = 0; first < outputs; first += kPanelWidth) {
    thread_local std::vector<Line> unquantized;
    auto* panel = reinterpret_cast<Line*>(packed) + first / kPanelWidth * lines_in_panel(inputs, packing);
    auto* lines = packing == Packing::int8 ? at_least(unquantized, inputs) : panel;
    if (source.row_per_input) {
      fill_from_inputs(lines, given, source, first);
    } else {
      fill_from_outputs(lines, given, inputs, source.rows.subspan(first));
    }
    if (packing == Packing::int8) quantize_panel(lines, inputs, panel);
  }
}

}  // namespace wisdom::libtorch::kernels
