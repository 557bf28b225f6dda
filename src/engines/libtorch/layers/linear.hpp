#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "layers/weights.hpp"

/// Layers take and give dense [rows, width] tensors, with a row for each token and no padding.
namespace wisdom::libtorch {

struct LinearOptions {
  Activation activation = Activation::none;
  bool bias = true;
  Layout layout = Layout::outputs_first;
};

/// activation(x Wᵀ + b) + residual, from [rows, inputs] to [rows, outputs].
class Linear {
 public:
  Linear(Weights& weights, const std::string& name, const Dimension& inputs, const Dimension& outputs,
         LinearOptions options = {});
  /// `bias` may be undefined.
  Linear(std::shared_ptr<Matrix> matrix, at::Tensor bias, Activation activation = Activation::none);

  /// Several layers as one, such as query, key and value. Each has its name and its outputs.
  [[nodiscard]] static Linear side_by_side(Weights& weights,
                                           const std::vector<std::pair<std::string, Dimension>>& parts,
                                           const Dimension& inputs, bool bias = true);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& input, const at::Tensor& residual = {}) const {
    return matrix_->multiply(input, bias_, activation_, residual);
  }

 private:
  std::shared_ptr<Matrix> matrix_;
  at::Tensor bias_;
  Activation activation_;
};

/// From ids to rows, which the caller may change.
class EmbeddingTable {
 public:
  EmbeddingTable(Weights& weights, const std::string& name, const Dimension& count, const Dimension& width);

  [[nodiscard]] at::Tensor operator()(std::span<const std::int64_t> ids) const { return matrix_->look_up(ids); }

 private:
  std::shared_ptr<Matrix> matrix_;
};

}  // namespace wisdom::libtorch
