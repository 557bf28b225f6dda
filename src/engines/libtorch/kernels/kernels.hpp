#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "wisdom/engines/libtorch/attention_mask.hpp"
#include "wisdom/engines/tasks/activation.hpp"

/// The loops behind `--optimize full`, on dense rows of floats. They need AVX2 and FMA.
///
/// A packed matrix is a run of panels. Each holds the weights of 16 outputs, one cache line for each input, so that a
/// product reads the matrix once, in order, and can fetch the next panel while it works on this one.
namespace wisdom::libtorch::kernels {

using engines::Activation;

enum class Packing { fp32, int8 };

/// A matrix before packing.
struct Source {
  std::span<const float* const> rows;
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
/// Of a matrix that is packed as fp32, the weights of one output.
void unpack_output(const std::byte* packed, std::int64_t inputs, std::int64_t output, float* row);
void multiply(const Product& product, Packing packing);

struct Normalization {
  const float* input = nullptr;
  std::int64_t rows = 0, width = 0;
  const float* weight = nullptr;
  const float* bias = nullptr;
  float epsilon = 0;
  float* output = nullptr;
};

void normalize(const Normalization& job);

struct DotProductAttention {
  const float* queries = nullptr;
  std::int64_t query_stride = 0;
  const float* keys = nullptr;  ///< In each row, the value follows the key.
  std::int64_t key_stride = 0;
  std::int64_t heads = 0, head_width = 0;
  float scale = 1;
  const float* distance_bias = nullptr;  ///< Optional: [heads, 2 reach + 1], for each key's place less its query's.
  std::int64_t reach = 0;
  float* output = nullptr;
};

void attend(const DotProductAttention& job, const AttentionMask& mask);

}  // namespace wisdom::libtorch::kernels
