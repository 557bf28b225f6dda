#include "gpt2.hpp"

#include <ATen/record_function.h>
#include <fmt/format.h>

namespace wisdom::libtorch {
namespace {

Dimension times(std::int64_t factor, const Dimension& extent) {
  return {factor * extent.size, fmt::format("{}, and this is to be {} times that", extent.source, factor)};
}

Layer take_layer(Weights& weights, const Gpt2Spec& spec, std::int64_t index) {
  const auto in = [&](std::string_view name) { return fmt::format("h.{}.{}", index, name); };
  const auto linear = [&](std::string_view name, const Dimension& inputs, const Dimension& outputs,
                          Activation activation = Activation::none) {
    return Linear(weights, in(name), inputs, outputs, activation, Layout::inputs_first);
  };
  Attention attention(weights.compute(), spec.width.size, spec.heads);
  if (!spec.scaled_by_width) attention.scale = 1;
  if (spec.scaled_by_layer) attention.scale /= static_cast<double>(index + 1);
  return {fmt::format("layer {}", index),
          {linear("attn.c_attn", spec.width, times(3, spec.width)),
           attention,
           linear("attn.c_proj", spec.width, spec.width),
           {weights, in("ln_1"), spec.width, spec.norm_epsilon},
           NormPlacement::before},
          {linear("mlp.c_fc", spec.width, spec.inner_width, spec.activation),
           linear("mlp.c_proj", spec.inner_width, spec.width),
           {weights, in("ln_2"), spec.width, spec.norm_epsilon},
           NormPlacement::before}};
}

Linear take_head(Weights& weights, const Gpt2Spec& spec) {
  const bool own = weights.contains("lm_head.weight") || !spec.tied;
  return {weights.matrix({weights.take(own ? "lm_head.weight" : "wte.weight", {spec.vocabulary, spec.width})}), {}};
}

}  // namespace

Gpt2Spec::Gpt2Spec(const ConfigFile& config)
    : vocabulary(read_dimension(config, "vocab_size", 50257)),
      width(read_dimension(config, "n_embd", 768)),
      inner_width(config.size("n_inner") ? read_dimension(config, "n_inner", 0) : times(4, width)),
      positions(read_dimension(config, "n_positions", 1024)),
      layers(config.size("n_layer").value_or(12)),
      heads(config.size("n_head").value_or(12)),
      norm_epsilon(config.get("layer_norm_epsilon", 1e-5)),
      activation(read_activation(config, "activation_function", "gelu_new")),
      scaled_by_width(config.get("scale_attn_weights", true)),
      scaled_by_layer(config.get("scale_attn_by_inverse_layer_idx", false)),
      tied(config.get("tie_word_embeddings", true)) {
  check_transformer(config, width, heads);
}

WeightNames name_gpt2_weights(const checkpoint::Checkpoint& file) {
  constexpr std::string_view kPrefix = ".transformer.";
  WeightNames names;
  for (const auto& [in_file, tensor] : file.tensors) {
    const auto name = modern_name(in_file);
    // The causal mask, which older versions saved.
    if (name.ends_with(".attn.bias") || name.ends_with(".attn.masked_bias")) continue;
    // A twin keeps its own name, and so is left over.
    if (!names.emplace(name.substr(name.starts_with(kPrefix) ? kPrefix.size() : 1), in_file).second)
      names[name] = in_file;
  }
  return names;
}

void Step::clear() {
  for (auto* values : {&ids, &positions, &last}) values->clear();
  mask.clear();
}

Gpt2::Gpt2(Weights& weights, const Gpt2Spec& spec)
    : words_(weights, "wte", spec.vocabulary, spec.width),
      positions_(weights, "wpe", spec.positions, spec.width),
      norm_(weights, "ln_f", spec.width, spec.norm_epsilon),
      head_(take_head(weights, spec)) {
  for (std::int64_t index = 0; index < spec.layers; ++index) layers_.push_back(take_layer(weights, spec, index));
  caches_.resize(layers_.size());
}

void Gpt2::clear_cache() {
  for (auto& cache : caches_) cache.clear();
}

at::Tensor Gpt2::operator()(const Step& step) {
  auto hidden = [&] {
    RECORD_USER_SCOPE("embeddings");
    return words_(step.ids).add_(positions_(step.positions));
  }();
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const auto kept = std::span(step.last).first(index + 1 == layers_.size() ? step.last.size() : 0);
    hidden = layers_[index](hidden, step.mask, kept, &caches_[index]);
  }
  RECORD_USER_SCOPE("head");
  return head_(norm_(hidden));
}

}  // namespace wisdom::libtorch
