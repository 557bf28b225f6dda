#pragma once

#include <string>

#include "wisdom/engines/libtorch/weights.hpp"

namespace wisdom::libtorch {

/// activation(x Wᵀ + b), from [rows, inputs] to [rows, outputs].
class Linear {
 public:
  Linear(Weights& weights, const std::string& name, const Extent& inputs, const Extent& outputs,
         Activation activation = Activation::none);
  /// `bias` may be undefined.
  Linear(at::Tensor weight, at::Tensor bias, Activation activation = Activation::none);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& input) const;

 private:
  at::Tensor weight_;
  at::Tensor bias_;
  Activation activation_;
};

class LayerNorm {
 public:
  LayerNorm(Weights& weights, const std::string& name, const EncoderSpec& spec);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& input) const;

 private:
  at::Tensor weight_;
  at::Tensor bias_;
  double epsilon_;
};

/// From hidden states [rows, width] to logits [rows, vocabulary].
class MaskedLmHead {
 public:
  MaskedLmHead(Weights& weights, const EncoderSpec& spec, const ConfigFile& config);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& hidden) const { return decoder_(norm_(transform_(hidden))); }

 private:
  Linear transform_;
  LayerNorm norm_;
  Linear decoder_;
};

}  // namespace wisdom::libtorch
