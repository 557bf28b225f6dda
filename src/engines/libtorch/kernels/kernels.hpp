#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "layers/attention_mask.hpp"
#include "wisdom/engines/tasks/activation.hpp"

/// The loops behind `--optimize full`, on dense rows of floats. They need AVX2, FMA and F16C.
///
/// A packed matrix is a run of panels. Each holds the weights of 16 outputs, in cache lines of one, two or four inputs,
/// so that a product reads the matrix once, in order, and can fetch the next panels while it works on these.
namespace wisdom::libtorch::kernels {

using engines::Activation;

inline constexpr std::int64_t kPanelWidth = 16;

/// 16-bit weights are widened in the registers, so they give the sums of fp32. They need an even number of inputs.
enum class Packing { fp32, bf16, fp16, int8 };

/// "AVX2", "AVX-512" or "AVX-512 VNNI".
[[nodiscard]] std::string_view instruction_set();

/// A matrix before packing, in its packing's type, or in fp32 for int8.
struct Source {
  std::span<const std::byte* const> rows;
  std::int64_t row_size = 0;
  bool row_per_input = false;  ///< Otherwise each row is an output's.
};

/// output = activation(input Wᵀ + bias) + residual
struct Product {
  const float* input = nullptr;
  std::int64_t rows = 0, inputs = 0, outputs = 0;
  const std::byte* packed = nullptr;
  const float* bias = nullptr;  ///< Optional, as is `residual`.
  Activation activation = Activation::none;
  const float* residual = nullptr;
  float* output = nullptr;
};

[[nodiscard]] std::int64_t packed_bytes(std::int64_t inputs, std::int64_t outputs, Packing packing);
/// `packed` is aligned to 64 bytes.
void pack(const Source& source, Packing packing, std::byte* packed);
void multiply(const Product& product, Packing packing);

/// Which element of a packed matrix a weight is, unless that is int8. Two inputs' bf16 share a word.
[[nodiscard]] constexpr std::int64_t packed_place(Packing packing, std::int64_t inputs, std::int64_t output,
                                                  std::int64_t input) {
  const auto lane = output % kPanelWidth;
  const std::int64_t shared = packing == Packing::bf16 ? input % 2 : 0;
  return (output - lane) * inputs + (input - shared) * kPanelWidth + lane * (packing == Packing::bf16 ? 2 : 1) + shared;
}

struct Normalization {
  const float* input = nullptr;
  std::int64_t rows = 0, width = 0;
  const float* weight = nullptr;
  const float* bias = nullptr;  ///< Optional.
  bool centred = true;          ///< Otherwise it divides by the root mean square alone.
  float epsilon = 0;
  float* output = nullptr;
};

void normalize(const Normalization& job);

/// output = activation(the first half of an input's row) × its second half
struct Gating {
  const float* input = nullptr;
  std::int64_t rows = 0, width = 0;  ///< Of the output.
  Activation activation = Activation::none;
  float* output = nullptr;
};

void gate(const Gating& job);

/// In place, turns the pairs (i, i + head_width / 2) of the first `heads` heads of each row.
struct Rotation {
  float* values = nullptr;
  std::int64_t rows = 0, stride = 0;
  std::int64_t heads = 0, head_width = 0;
  const float* turns = nullptr;  ///< [rows, head_width]: the cosines of a row's angles, and then their sines.
};

void rotate(const Rotation& job);

struct DotProductAttention {
  const float* queries = nullptr;
  std::int64_t query_stride = 0;
  const float* keys = nullptr;  ///< In each row, the values follow the keys.
  std::int64_t key_stride = 0;
  std::int64_t heads = 0, key_heads = 0, head_width = 0;
  float scale = 1;
  Window window;
  const float* distance_bias = nullptr;  ///< Optional: [heads, 2 reach + 1], for each key's place less its query's.
  std::int64_t reach = 0;
  float* output = nullptr;
};

void attend(const DotProductAttention& job, const AttentionMask& mask);

}  // namespace wisdom::libtorch::kernels
