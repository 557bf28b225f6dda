#include "wisdom/engines/libtorch/encoder.hpp"

#include <utility>

#include <ATen/record_function.h>
#include <fmt/format.h>

namespace wisdom::libtorch {
namespace {

/// One row for each head, of the learned bias for each distance that the positions allow.
at::Tensor take_distance_bias(Weights& weights, const EncoderSpec& spec) {
  const auto& [name, buckets, bucket_of] = *spec.distance_bias;
  const auto table =
      weights.take(name, {buckets, {spec.heads, fmt::format("the config sets {} attention heads", spec.heads)}});
  std::vector<std::int64_t> rows;
  for (auto distance = -spec.positions.size; distance <= spec.positions.size; ++distance)
    rows.push_back(bucket_of(distance));
  return weights.adopt(table.index_select(0, as_tensor(rows)).t().contiguous());
}

Layer take_layer(Weights& weights, const EncoderSpec& spec, std::int64_t index, const Attention& attention) {
  const auto in = [&](const std::string& name) { return fmt::format("{}.{}.{}", spec.layer_prefix, index, name); };
  const auto& names = spec.layer;
  return {fmt::format("layer {}", index),
          {Linear::side_by_side(weights, {in(names.query), in(names.key), in(names.value)}, spec.width, spec.width),
           attention,
           {weights, in(names.attention_out), spec.width, spec.width},
           {weights, in(names.attention_norm), spec.width, spec.norm_epsilon}},
          {{weights, in(names.expand), spec.width, spec.inner_width, spec.activation},
           {weights, in(names.contract), spec.inner_width, spec.width},
           {weights, in(names.out_norm), spec.width, spec.norm_epsilon}}};
}

}  // namespace

void TokenBatch::add(const engines::TokenizedInput& input, const EncoderSpec& spec) {
  const auto& sentence = input.encoding;
  const auto first = ids.size() + input.read.first;
  for (auto row = first; row < first + input.read.count; ++row) kept.push_back(static_cast<std::int64_t>(row));
  mask.add_sentence(std::ssize(sentence.ids));
  auto position = spec.padding_id.value_or(-1);
  for (std::size_t place = 0; const auto id : sentence.ids) {
    ids.push_back(id);
    positions.push_back(id == spec.padding_id ? id : ++position);
    segments.push_back(place++ < sentence.first_segment ? 0 : 1);
  }
}

void TokenBatch::clear() {
  for (auto* values : {&ids, &positions, &segments, &kept}) values->clear();
  mask.clear();
}

Encoder::Encoder(Weights& weights, const EncoderSpec& spec)
    : words_(weights, ".embeddings.word_embeddings", spec.vocabulary, spec.width),
      positions_(weights, ".embeddings.position_embeddings", spec.positions, spec.width),
      norm_(weights, ".embeddings.LayerNorm", spec.width, spec.norm_epsilon) {
  if (spec.segments) segments_.emplace(weights, ".embeddings.token_type_embeddings", *spec.segments, spec.width);
  Attention attention(weights.compute(), spec.width.size, spec.heads);
  if (spec.distance_bias) attention.distance_bias = take_distance_bias(weights, spec);
  for (std::int64_t index = 0; index < spec.layers; ++index) {
    layers_.push_back(take_layer(weights, spec, index, attention));
  }
}

at::Tensor Encoder::embed(const TokenBatch& batch) const {
  RECORD_USER_SCOPE("embeddings");
  const auto sum = words_(batch.ids);
  if (segments_) sum.add_((*segments_)(batch.segments));
  return norm_(sum.add_(positions_(batch.positions)));
}

at::Tensor Encoder::operator()(const TokenBatch& batch) const {
  auto hidden = embed(batch);
  for (const auto& layer : std::span(layers_).first(layers_.size() - 1)) hidden = layer(hidden, batch.mask);
  return layers_.back()(hidden, batch.mask, batch.kept);
}

MaskedLmHead::MaskedLmHead(Weights& weights, const EncoderSpec& spec, const ConfigFile& config)
    : transform_(weights, spec.masked_lm.transform, spec.width, spec.width,
                 spec.masked_lm.activation.value_or(spec.activation)),
      norm_(weights, spec.masked_lm.norm, spec.width, spec.norm_epsilon) {
  // safetensors keeps one name of each tied pair.
  auto weight = spec.masked_lm.decoder + ".weight";
  auto bias = spec.masked_lm.decoder + ".bias";
  if (!weights.contains(weight) && config.get("tie_word_embeddings", true)) {
    weight = ".embeddings.word_embeddings.weight";
  }
  if (!weights.contains(bias)) bias = spec.masked_lm.bias;
  weight_ = weights.take(weight, {spec.vocabulary, spec.width});
  bias_ = weights.take(bias, {spec.vocabulary});
}

void MaskedLmHead::prepare(Weights& weights, std::span<const std::int64_t> ids) {
  const auto chosen = [&](at::Tensor& all) {
    auto tensor = std::exchange(all, {});
    return ids.empty() ? tensor : weights.adopt(tensor.index_select(0, as_tensor(ids)));
  };
  decoder_.emplace(weights.matrix({chosen(weight_)}), chosen(bias_));
}

}  // namespace wisdom::libtorch
