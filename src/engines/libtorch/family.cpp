#include "wisdom/engines/libtorch/family.hpp"

#include <map>

#include <fmt/format.h>

namespace wisdom::libtorch {

EncoderSpec read_encoder_spec(const ConfigFile& config) {
  static const std::map<std::string, EncoderSpec (*)(const ConfigFile&)> families{
      {"bert", bert_spec},
      {"distilbert", distilbert_spec},
  };
  // BERT's first configs are older than the key.
  const auto legacy = config.get("architectures", Json()).is_null() && config.size("type_vocab_size");
  if (!legacy && config.get("model_type", Json()).is_null()) throw config.damaged("model_type", "it is missing");
  const auto spec = config.choose("model_type", families, "bert")(config);

  config.allow("auto_map", {});
  config.allow("quantization_config", {});
  config.allow("is_decoder", {false});
  config.allow("is_causal", {false});
  config.allow("add_cross_attention", {false});
  config.allow("position_embedding_type", {"absolute"});
  config.allow("pruned_heads", {Json::object()});
  if (spec.width.size % spec.heads != 0) {
    throw config.damaged("attention heads", fmt::format("{} do not divide the width, {}", spec.heads, spec.width.size));
  }
  return spec;
}

Activation read_activation(const ConfigFile& config, std::string_view key) {
  static const std::map<std::string, Activation> activations{
      {"gelu", Activation::gelu}, {"gelu_new", Activation::gelu_tanh}, {"gelu_pytorch_tanh", Activation::gelu_tanh},
      {"relu", Activation::relu}, {"silu", Activation::silu},          {"swish", Activation::silu},
  };
  return config.choose(key, activations, "gelu");
}

}  // namespace wisdom::libtorch
