#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wisdom/engines/libtorch/blocks.hpp"
#include "wisdom/engines/tasks/tokenized_input.hpp"

namespace wisdom::libtorch {

/// A batch with its sentences end to end, so that no work goes into padding.
struct TokenBatch {
  void add(const engines::TokenizedInput& input, const EncoderSpec& spec);
  /// Keeps the memory.
  void clear();

  std::vector<std::int64_t> ids, positions, segments;
  AttentionMask mask;
  std::vector<std::int64_t> kept;  ///< The rows that the head reads.
};

/// A post-norm transformer encoder, from ids to the hidden states of the rows that are kept.
class Encoder {
 public:
  Encoder(Weights& weights, const EncoderSpec& spec);

  [[nodiscard]] at::Tensor operator()(const TokenBatch& batch) const;

 private:
  [[nodiscard]] at::Tensor embed(const TokenBatch& batch) const;

  EmbeddingTable words_, positions_;
  std::optional<EmbeddingTable> segments_;
  LayerNorm norm_;
  std::vector<Layer> layers_;
};

/// From hidden states [rows, width] to logits [rows, vocabulary].
class MaskedLmHead {
 public:
  MaskedLmHead(Weights& weights, const EncoderSpec& spec, const ConfigFile& config);

  /// Before `Weights::prepare`. With `ids`, it gives the logits of those alone, in their order.
  void prepare(Weights& weights, std::span<const std::int64_t> ids = {});

  [[nodiscard]] at::Tensor operator()(const at::Tensor& hidden) const { return (*decoder_)(norm_(transform_(hidden))); }

 private:
  Linear transform_;
  LayerNorm norm_;
  at::Tensor weight_, bias_;  ///< Until `prepare`.
  std::optional<Linear> decoder_;
};

}  // namespace wisdom::libtorch
