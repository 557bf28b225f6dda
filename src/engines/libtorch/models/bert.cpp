#include "models/bert.hpp"

#include <fmt/format.h>

#include "models/families.hpp"
#include "models/weight_names.hpp"

namespace wisdom::libtorch {

Bert::Bert(const ConfigFile& config, const BertKeys& keys)
    : inner_width(read_dimension(config, keys.inner_width, 3072)),
      heads(config.size(keys.heads).value_or(12)),
      norm_epsilon(config.get("layer_norm_eps", 1e-12)),
      activation(read_activation(config, keys.activation)),
      tied(config.get("tie_word_embeddings", true)) {
  config.allow("is_decoder", {false});
  config.allow("is_causal", {false});
  config.allow("position_embedding_type", {"absolute"});
  vocabulary = read_dimension(config, "vocab_size", 30522);
  width = read_dimension(config, keys.width, 768);
  positions = read_dimension(config, "max_position_embeddings", 512);
  segments = read_dimension(config, "type_vocab_size", 2);
  layers = config.size(keys.layers).value_or(keys.usual_layers);
  head_width = width_of_head(config, width, heads);
  head_prefixes = {".pooler.dense.", "cls.predictions.", "cls.seq_relationship.", "classifier.", "qa_outputs."};
}

WeightNames Bert::name_weights(const checkpoint::Checkpoint& file) const {
  return name_by_anchor(file, ".embeddings.word_embeddings.weight", prefix, [&](std::string_view name) {
    if (name == ".embeddings.position_ids" || name == ".embeddings.token_type_ids") return Role::implied;
    const bool known = name.starts_with(".embeddings.") || name.starts_with(layer_prefix) || belongs_to_head(name) ||
                       (distance_bias && name == distance_bias->name);
    return known ? Role::weight : Role::stranger;
  });
}

/// One row for each head, of the learned bias for each distance that the positions allow.
at::Tensor Bert::take_distance_bias(Weights& weights) const {
  const auto& [name, buckets, bucket_of] = *distance_bias;
  const auto table = weights.take(name, {buckets, {heads, fmt::format("the config sets {} attention heads", heads)}});
  std::vector<std::int64_t> rows;
  for (auto distance = -positions.size; distance <= positions.size; ++distance) rows.push_back(bucket_of(distance));
  return weights.adopt(table.index_select(0, as_tensor(rows)).t().to(weights.compute().type).contiguous());
}

Layer Bert::take_layer(Weights& weights, std::int64_t index, const Attention& attention) const {
  const auto in = [&](const std::string& name) { return fmt::format("{}.{}.{}", layer_prefix, index, name); };
  return {fmt::format("layer {}", index),
          {.project = Linear::side_by_side(
               weights, {{in(layer.query), width}, {in(layer.key), width}, {in(layer.value), width}}, width),
           .attention = attention,
           .out = {weights, in(layer.attention_out), width, width},
           .norm = Norm(weights, in(layer.attention_norm), width, norm_epsilon)},
          {.expand = {weights, in(layer.expand), width, inner_width, {.activation = activation}},
           .contract = {weights, in(layer.contract), inner_width, width},
           .norm = Norm(weights, in(layer.out_norm), width, norm_epsilon)}};
}

Transformer Bert::transformer(Weights& weights) const {
  Transformer stack{.words = {weights, ".embeddings.word_embeddings", vocabulary, width},
                    .positions = EmbeddingTable(weights, ".embeddings.position_embeddings", positions, width),
                    .first_norm = Norm(weights, ".embeddings.LayerNorm", width, norm_epsilon)};
  if (segments) stack.segments.emplace(weights, ".embeddings.token_type_embeddings", *segments, width);
  Attention attention(weights.compute(), heads, head_width);
  if (distance_bias) attention.distance_bias = take_distance_bias(weights);
  for (std::int64_t index = 0; index < layers; ++index) stack.layers.push_back(take_layer(weights, index, attention));
  return stack;
}

LanguageHead Bert::language_head(Weights& weights) const {
  // safetensors keeps one name of each tied pair.
  const auto bias = masked_lm.decoder + ".bias";
  return {
      {Linear(weights, masked_lm.transform, width, width, {.activation = masked_lm.activation.value_or(activation)}),
       Norm(weights, masked_lm.norm, width, norm_epsilon)},
      weights.take_tied(masked_lm.decoder + ".weight", ".embeddings.word_embeddings.weight", tied, {vocabulary, width}),
      weights.take(weights.contains(bias) ? bias : masked_lm.bias, {vocabulary})};
}

Head Bert::classifier(Weights& weights, const Dimension& labels) const {
  return {Linear(weights, pooler, width, width, {.activation = pooler_activation}),
          Linear(weights, last_layer, width, labels)};
}

Head Bert::token_classifier(Weights& weights, const Dimension& labels) const {
  return {Linear(weights, "classifier", width, labels)};
}

std::unique_ptr<Family> make_bert(const ConfigFile& config) { return std::make_unique<Bert>(config); }

}  // namespace wisdom::libtorch
