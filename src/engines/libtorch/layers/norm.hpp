#pragma once

#include <string>

#include "layers/weights.hpp"

namespace wisdom::libtorch {

enum class NormKind { layer, layer_without_bias, root_mean_square };

class Norm {
 public:
  Norm(Weights& weights, const std::string& name, const Dimension& width, double epsilon,
       NormKind kind = NormKind::layer);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& input) const;
  /// In place, on each of `heads` runs of its width in every row, from the run `first` on.
  void each_head(const at::Tensor& rows, std::int64_t first, std::int64_t heads) const;

 private:
  void run_kernel(const float* input, std::int64_t rows, float* output) const;

  at::Tensor weight_, bias_;
  double epsilon_;
  bool centred_, packed_;
};

}  // namespace wisdom::libtorch
