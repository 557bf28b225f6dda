#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "wisdom/engines/libtorch/blocks.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::libtorch {

/// Some adjacent tokens of a sentence.
struct Stretch {
  std::int64_t first = 0, count = 0;
};

/// A batch with its sentences end to end, so that no work goes into padding.
struct TokenBatch {
  /// `wanted` is what the head reads.
  void add(const text::Encoding& sentence, Stretch wanted, const EncoderSpec& spec);
  /// Keeps the memory.
  void clear();

  std::vector<std::int64_t> ids, positions, segments;
  Sight sight;
  std::vector<std::int64_t> kept;         ///< The rows that the head reads.
  std::vector<std::int64_t> kept_counts;  ///< How many of those each sentence has.
};

/// A post-norm transformer encoder, from ids to the hidden states of the rows that are kept.
class Encoder {
 public:
  Encoder(Weights& weights, const EncoderSpec& spec);

  [[nodiscard]] at::Tensor operator()(const TokenBatch& batch) const;

 private:
  [[nodiscard]] at::Tensor embed(const TokenBatch& batch) const;

  Table words_, positions_;
  std::optional<Table> segments_;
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
