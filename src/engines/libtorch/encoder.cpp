#include "wisdom/engines/libtorch/encoder.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <fmt/format.h>

namespace wisdom::libtorch {

void TokenBatch::add(std::span<const std::int32_t> sentence, std::size_t first_segment) {
  starts.push_back(std::ssize(ids));
  lengths.push_back(std::ssize(sentence));
  for (std::size_t place = 0; place < sentence.size(); ++place) {
    ids.push_back(sentence[place]);
    positions.push_back(static_cast<std::int64_t>(place));
    segments.push_back(place < first_segment ? 0 : 1);
  }
}

at::Tensor as_tensor(const std::vector<std::int64_t>& values) {
  return at::from_blob(const_cast<std::int64_t*>(values.data()), {std::ssize(values)}, at::kLong);
}

EncoderLayer::EncoderLayer(Weights& weights, const EncoderSpec& spec, const std::string& prefix)
    : heads_(spec.heads),
      query_(weights, prefix + spec.layer.query, spec.width, spec.width),
      key_(weights, prefix + spec.layer.key, spec.width, spec.width),
      value_(weights, prefix + spec.layer.value, spec.width, spec.width),
      attention_out_(weights, prefix + spec.layer.attention_out, spec.width, spec.width),
      attention_norm_(weights, prefix + spec.layer.attention_norm, spec),
      expand_(weights, prefix + spec.layer.expand, spec.width, spec.inner_width, spec.activation),
      contract_(weights, prefix + spec.layer.contract, spec.inner_width, spec.width),
      out_norm_(weights, prefix + spec.layer.out_norm, spec) {}

at::Tensor EncoderLayer::attend(const at::Tensor& hidden, const TokenBatch& batch) const {
  const auto by_head = [&](const at::Tensor& rows) { return rows.view({1, rows.size(0), heads_, -1}).transpose(1, 2); };
  const auto query = by_head(query_(hidden));
  const auto key = by_head(key_(hidden));
  const auto value = by_head(value_(hidden));
  std::vector<at::Tensor> sentences;
  for (std::size_t index = 0; index < batch.starts.size(); ++index) {
    const auto own = [&](const at::Tensor& all) { return all.narrow(2, batch.starts[index], batch.lengths[index]); };
    const auto mixed = at::scaled_dot_product_attention(own(query), own(key), own(value));
    sentences.push_back(mixed.transpose(1, 2).reshape({batch.lengths[index], -1}));
  }
  return sentences.size() == 1 ? sentences.front() : at::cat(sentences);
}

at::Tensor EncoderLayer::operator()(const at::Tensor& hidden, const TokenBatch& batch) const {
  const auto attended = attention_norm_(attention_out_(attend(hidden, batch)).add_(hidden));
  return out_norm_(contract_(expand_(attended)).add_(attended));
}

Encoder::Encoder(Weights& weights, const EncoderSpec& spec)
    : words_(weights.take(".embeddings.word_embeddings.weight", {spec.vocabulary, spec.width})),
      positions_(weights.take(".embeddings.position_embeddings.weight", {spec.positions, spec.width})),
      norm_(weights, ".embeddings.LayerNorm", spec) {
  if (spec.segments) segments_ = weights.take(".embeddings.token_type_embeddings.weight", {*spec.segments, spec.width});
  for (std::int64_t index = 0; index < spec.layers; ++index) {
    layers_.emplace_back(weights, spec, fmt::format("{}.{}.", spec.layer_prefix, index));
  }
}

at::Tensor Encoder::operator()(const TokenBatch& batch) const {
  auto hidden = words_.index_select(0, as_tensor(batch.ids));
  if (segments_.defined()) hidden.add_(segments_.index_select(0, as_tensor(batch.segments)));
  hidden = norm_(hidden.add_(positions_.index_select(0, as_tensor(batch.positions))));
  for (const auto& layer : layers_) hidden = layer(hidden, batch);
  return hidden;
}

}  // namespace wisdom::libtorch
