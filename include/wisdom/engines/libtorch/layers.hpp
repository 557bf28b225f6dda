#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wisdom/engines/libtorch/rows.hpp"
#include "wisdom/engines/libtorch/weights.hpp"

/// Layers take and give dense [rows, width] tensors, with a row for each token and no padding.
namespace wisdom::libtorch {

/// activation(x Wᵀ + b) + residual, from [rows, inputs] to [rows, outputs].
class Linear {
 public:
  Linear(Weights& weights, const std::string& name, const Dimension& inputs, const Dimension& outputs,
         Activation activation = Activation::none, Layout layout = Layout::outputs_first);
  /// `bias` may be undefined.
  Linear(std::shared_ptr<Matrix> matrix, at::Tensor bias, Activation activation = Activation::none);

  /// Several layers of one shape as one, such as query, key and value.
  [[nodiscard]] static Linear side_by_side(Weights& weights, const std::vector<std::string>& names,
                                           const Dimension& inputs, const Dimension& outputs);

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
  explicit EmbeddingTable(std::shared_ptr<Matrix> matrix);

  [[nodiscard]] at::Tensor operator()(std::span<const std::int64_t> ids) const { return matrix_->look_up(ids); }

 private:
  std::shared_ptr<Matrix> matrix_;
};

class LayerNorm {
 public:
  LayerNorm(Weights& weights, const std::string& name, const Dimension& width, double epsilon);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& input) const;

 private:
  at::Tensor weight_;
  at::Tensor bias_;
  double epsilon_;
  bool packed_;
};

}  // namespace wisdom::libtorch
