#include "wisdom/engines/libtorch/family.hpp"

#include <map>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"

namespace wisdom::libtorch {

EncoderSpec read_encoder_spec(const ConfigFile& config) {
  static const std::map<std::string, EncoderSpec (*)(const ConfigFile&)> families{
      {"bert", bert_spec},       {"distilbert", distilbert_spec}, {"mpnet", mpnet_spec},
      {"roberta", roberta_spec}, {"xlm-roberta", roberta_spec},
  };
  // BERT's first configs are older than the key.
  const auto legacy = config.get("architectures", Json()).is_null() && config.size("type_vocab_size");
  if (!legacy && config.get("model_type", Json()).is_null()) throw config.damaged("model_type", "it is missing");
  const auto spec = config.choose("model_type", families, "bert")(config);

  config.allow("is_decoder", {false});
  config.allow("is_causal", {false});
  config.allow("position_embedding_type", {"absolute"});
  check_transformer(config, spec.width, spec.heads);
  return spec;
}

void check_transformer(const ConfigFile& config, const Dimension& width, std::int64_t heads) {
  config.allow("auto_map", {});
  config.allow("quantization_config", {});
  config.allow("transformers_weights", {"model.safetensors", "model.safetensors.index.json"});
  config.allow("add_cross_attention", {false});
  config.allow("pruned_heads", {Json::object()});
  if (width.size % heads != 0) {
    throw config.damaged("attention heads", fmt::format("{} do not divide the width, {}", heads, width.size));
  }
}

Activation read_activation(const ConfigFile& config, std::string_view key, std::string fallback) {
  static const std::map<std::string, Activation> activations{
      {"gelu", Activation::gelu}, {"gelu_new", Activation::gelu_tanh}, {"gelu_pytorch_tanh", Activation::gelu_tanh},
      {"relu", Activation::relu}, {"silu", Activation::silu},          {"swish", Activation::silu},
  };
  return config.choose(key, activations, std::move(fallback));
}

}  // namespace wisdom::libtorch
