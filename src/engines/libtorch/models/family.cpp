#include "models/family.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "models/families.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::libtorch {

Head Family::classifier(Weights& /*weights*/, const Dimension& /*labels*/) const {
  throw std::logic_error("this family has no classifier");
}

Head Family::token_classifier(Weights& /*weights*/, const Dimension& /*labels*/) const {
  throw std::logic_error("this family has no classifier of tokens");
}

bool Family::belongs_to_head(std::string_view name) const {
  return std::ranges::any_of(head_prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

std::unique_ptr<Family> read_family(const ConfigFile& config) {
  // BERT's first configs are older than the key.
  const auto legacy = config.get("architectures", Json()).is_null() && config.size("type_vocab_size");
  if (!legacy && config.get("model_type", Json()).is_null()) throw config.damaged("model_type", "it is missing");
  auto* make = config.choose("model_type", kFamilies, "bert");
  config.allow("auto_map", {});
  config.allow("quantization_config", {});
  config.allow("transformers_weights", {"model.safetensors", "model.safetensors.index.json"});
  config.allow("add_cross_attention", {false});
  config.allow("pruned_heads", {Json::object()});
  return make(config);
}

std::int64_t width_of_head(const ConfigFile& config, const Dimension& width, std::int64_t heads) {
  if (width.size % heads == 0) return width.size / heads;
  throw config.damaged("attention heads", fmt::format("{} do not divide the width, {}", heads, width.size));
}

Dimension times(std::int64_t factor, const Dimension& extent) {
  return {factor * extent.size, fmt::format("{}, and this is to be {} times that", extent.source, factor)};
}

std::vector<bool> read_sliding_layers(const ConfigFile& config, std::int64_t layers) {
  std::vector<bool> sliding;
  for (const auto& type : config.get("layer_types", std::vector<std::string>())) {
    sliding.push_back(type == "sliding_attention");
    if (!sliding.back() && type != "full_attention")
      throw unsupported(config.path(),
                        fmt::format("its layer_types have {}, which is not implemented", dump_json(type)));
  }
  if (sliding.empty() || std::ssize(sliding) == layers) return sliding;
  throw config.damaged("layer_types", fmt::format("it lists {} layers of {}", sliding.size(), layers));
}

Activation read_activation(const ConfigFile& config, std::string_view key, std::string fallback) {
  static const std::map<std::string, Activation> activations{
      {"gelu", Activation::gelu}, {"gelu_new", Activation::gelu_tanh}, {"gelu_pytorch_tanh", Activation::gelu_tanh},
      {"relu", Activation::relu}, {"silu", Activation::silu},          {"swish", Activation::silu},
  };
  return config.choose(key, activations, std::move(fallback));
}

}  // namespace wisdom::libtorch
