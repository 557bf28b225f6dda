#include "layers/linear.hpp"

#include <ATen/ops/cat.h>

namespace wisdom::libtorch {

Linear::Linear(std::shared_ptr<Matrix> matrix, at::Tensor bias, Activation activation)
    : matrix_(std::move(matrix)), bias_(std::move(bias)), activation_(activation) {
  matrix_->use_in_products();
}

Linear::Linear(Weights& weights, const std::string& name, const Dimension& inputs, const Dimension& outputs,
               LinearOptions options)
    : Linear(weights.matrix({weights.take(name + ".weight", options.layout == Layout::outputs_first
                                                                ? std::vector{outputs, inputs}
                                                                : std::vector{inputs, outputs})},
                            options.layout),
             {}, options.activation) {
  if (options.bias) bias_ = weights.take(name + ".bias", {outputs});
}

Linear Linear::side_by_side(Weights& weights, const std::vector<std::pair<std::string, Dimension>>& parts,
                            const Dimension& inputs, bool bias) {
  std::vector<at::Tensor> matrices, biases;
  for (const auto& [name, outputs] : parts) {
    matrices.push_back(weights.take(name + ".weight", {outputs, inputs}));
    if (bias) biases.push_back(weights.take(name + ".bias", {outputs}));
  }
  return {weights.matrix(std::move(matrices)), bias ? weights.adopt(at::cat(biases)) : at::Tensor()};
}

EmbeddingTable::EmbeddingTable(Weights& weights, const std::string& name, const Dimension& count,
                               const Dimension& width)
    : matrix_(weights.matrix({weights.take(name + ".weight", {count, width})})) {
  matrix_->use_as_table();
}

}  // namespace wisdom::libtorch
