#include "wisdom/engines/libtorch/layers.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/record_function.h>

#include "kernels/kernels.hpp"

namespace wisdom::libtorch {

Linear::Linear(std::shared_ptr<Matrix> matrix, at::Tensor bias, Activation activation)
    : matrix_(std::move(matrix)), bias_(std::move(bias)), activation_(activation) {
  matrix_->use_in_products();
}

Linear::Linear(Weights& weights, const std::string& name, const Dimension& inputs, const Dimension& outputs,
               Activation activation, Layout layout)
    : Linear(weights.matrix(
                 {weights.take(name + ".weight", layout == Layout::outputs_first ? std::vector{outputs, inputs}
                                                                                 : std::vector{inputs, outputs})},
                 layout),
             {}, activation) {
  bias_ = weights.take(name + ".bias", {outputs});
}

Linear Linear::side_by_side(Weights& weights, const std::vector<std::string>& names, const Dimension& inputs,
                            const Dimension& outputs) {
  std::vector<at::Tensor> parts, biases;
  for (const auto& name : names) {
    parts.push_back(weights.take(name + ".weight", {outputs, inputs}));
    biases.push_back(weights.take(name + ".bias", {outputs}));
  }
  return {weights.matrix(std::move(parts)), weights.adopt(at::cat(biases))};
}

EmbeddingTable::EmbeddingTable(std::shared_ptr<Matrix> matrix) : matrix_(std::move(matrix)) { matrix_->use_as_table(); }

EmbeddingTable::EmbeddingTable(Weights& weights, const std::string& name, const Dimension& count,
                               const Dimension& width)
    : EmbeddingTable(weights.matrix({weights.take(name + ".weight", {count, width})})) {}

LayerNorm::LayerNorm(Weights& weights, const std::string& name, const Dimension& width, double epsilon)
    : weight_(weights.take(name + ".weight", {width})),
      bias_(weights.take(name + ".bias", {width})),
      epsilon_(epsilon),
      packed_(weights.compute().packed) {}

at::Tensor LayerNorm::operator()(const at::Tensor& input) const {
  if (!packed_) return at::layer_norm(input, weight_.sizes(), weight_, bias_, epsilon_);
  RECORD_FUNCTION("wisdom::layer_norm", c10::ArrayRef<const c10::IValue>{});
  TORCH_CHECK(input.is_contiguous() && input.dim() == 2 && input.size(1) == weight_.size(0),
              "a norm got the wrong shape");
  auto output = scratch_rows(input.size(0), input.size(1));
  kernels::normalize({.input = input.const_data_ptr<float>(),
                      .rows = input.size(0),
                      .width = input.size(1),
                      .weight = weight_.const_data_ptr<float>(),
                      .bias = bias_.const_data_ptr<float>(),
                      .epsilon = static_cast<float>(epsilon_),
                      .output = output.data_ptr<float>()});
  return output;
}

}  // namespace wisdom::libtorch
