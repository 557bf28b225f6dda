#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "layers/linear.hpp"

namespace wisdom::libtorch {

/// What follows the transformer, layer by layer.
using Head = std::vector<std::function<at::Tensor(const at::Tensor&)>>;

/// From hidden states [rows, width] to logits [rows, vocabulary].
class LanguageHead {
 public:
  /// `bias` may be undefined.
  LanguageHead(Head transform, at::Tensor weight, at::Tensor bias = {})
      : transform_(std::move(transform)), weight_(std::move(weight)), bias_(std::move(bias)) {}

  /// Before `Weights::prepare`. With `ids`, it gives the logits of those alone, in their order.
  void prepare(Weights& weights, std::span<const std::int64_t> ids = {});

  [[nodiscard]] at::Tensor operator()(at::Tensor hidden) const;

 private:
  Head transform_;
  at::Tensor weight_, bias_;  ///< Until `prepare`.
  std::optional<Linear> decoder_;
};

}  // namespace wisdom::libtorch
