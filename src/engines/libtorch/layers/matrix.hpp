#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <ATen/core/Tensor.h>

#include "kernels/kernels.hpp"

namespace wisdom::libtorch {

using engines::Activation;

enum class Layout {
  outputs_first,
  inputs_first,  ///< As GPT-2 stores its weights.
};

/// A layer's weights: as the checkpoint has them until they are packed. Tied layers share one.
class Matrix {
 public:
  /// Several parts, each with its outputs first, give their outputs side by side.
  Matrix(std::vector<at::Tensor> parts, Layout layout);

  /// Each is called before `pack`, by the layers that use it so.
  void use_in_products() { multiplied_ = true; }
  void use_as_table() { looked_up_ = true; }

  /// 16-bit weights keep their type, unless they become int8.
  /// Lets go of the checkpoint's tensors, unless a table needs them beside int8. Of a large one, `release` hears of
  /// each part that is done with, so that it is never in memory twice.
  void pack(bool as_int8, const std::function<void(std::span<const std::byte>)>& release);
  /// How many of the checkpoint's weights `pack` lets go of.
  [[nodiscard]] std::int64_t freed(bool as_int8) const { return as_int8 && looked_up_ ? 0 : inputs_ * outputs_; }

  /// activation(input Wᵀ + bias) + residual. `bias` and `residual` may be undefined.
  [[nodiscard]] at::Tensor multiply(const at::Tensor& input, const at::Tensor& bias, Activation activation,
                                    const at::Tensor& residual) const;
  /// The weights of those outputs: in fp32 once `pack` was called.
  [[nodiscard]] at::Tensor look_up(std::span<const std::int64_t> ids) const;

 private:
  [[nodiscard]] at::Tensor multiply_plainly(const at::Tensor& input, const at::Tensor& bias) const;

  void pack_parts(std::vector<at::Tensor> parts, std::int64_t first_output);
  template <class Element>
  [[nodiscard]] at::Tensor widened_rows(std::span<const std::int64_t> ids) const;

  std::vector<at::Tensor> parts_;
  Layout layout_;
  std::int64_t inputs_ = 0, outputs_ = 0;
  bool multiplied_ = false, looked_up_ = false;
  std::shared_ptr<std::byte> packed_;
  std::optional<kernels::Packing> packing_;  ///< Since `pack`. Of a table alone, which stays as it is, too.
};

/// LibTorch's own, in place.
at::Tensor activate(at::Tensor input, Activation activation);

}  // namespace wisdom::libtorch
