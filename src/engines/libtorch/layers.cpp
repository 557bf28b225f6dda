#include "wisdom/engines/libtorch/layers.hpp"

#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>

namespace wisdom::libtorch {
namespace {

at::Tensor activate(at::Tensor input, Activation activation) {
  switch (activation) {
    case Activation::gelu:
      return at::gelu_(input);
    case Activation::gelu_tanh:
      return at::gelu_(input, "tanh");
    case Activation::relu:
      return input.relu_();
    case Activation::silu:
      return at::silu_(input);
    case Activation::tanh:
      return input.tanh_();
    case Activation::none:
      break;
  }
  return input;
}

Linear take_decoder(Weights& weights, const EncoderSpec& spec, const ConfigFile& config) {
  // safetensors keeps one name of each tied pair.
  auto weight = spec.masked_lm.decoder + ".weight";
  auto bias = spec.masked_lm.decoder + ".bias";
  if (!weights.contains(weight) && config.get("tie_word_embeddings", true)) {
    weight = ".embeddings.word_embeddings.weight";
  }
  if (!weights.contains(bias)) bias = spec.masked_lm.bias;
  return {weights.take(weight, {spec.vocabulary, spec.width}), weights.take(bias, {spec.vocabulary})};
}

}  // namespace

Linear::Linear(at::Tensor weight, at::Tensor bias, Activation activation)
    : weight_(std::move(weight)), bias_(std::move(bias)), activation_(activation) {}

Linear::Linear(Weights& weights, const std::string& name, const Extent& inputs, const Extent& outputs,
               Activation activation)
    : weight_(weights.take(name + ".weight", {outputs, inputs})),
      bias_(weights.take(name + ".bias", {outputs})),
      activation_(activation) {}

at::Tensor Linear::operator()(const at::Tensor& input) const {
  return activate(at::linear(input, weight_, bias_), activation_);
}

LayerNorm::LayerNorm(Weights& weights, const std::string& name, const EncoderSpec& spec)
    : weight_(weights.take(name + ".weight", {spec.width})),
      bias_(weights.take(name + ".bias", {spec.width})),
      epsilon_(spec.norm_epsilon) {}

at::Tensor LayerNorm::operator()(const at::Tensor& input) const {
  return at::layer_norm(input, weight_.sizes(), weight_, bias_, epsilon_);
}

MaskedLmHead::MaskedLmHead(Weights& weights, const EncoderSpec& spec, const ConfigFile& config)
    : transform_(weights, spec.masked_lm.transform, spec.width, spec.width, spec.activation),
      norm_(weights, spec.masked_lm.norm, spec),
      decoder_(take_decoder(weights, spec, config)) {}

}  // namespace wisdom::libtorch
