#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wisdom/engines/libtorch/layers.hpp"

namespace wisdom::libtorch {

/// A batch with its sentences end to end, so that no work goes into padding.
struct TokenBatch {
  std::vector<std::int64_t> ids, positions, segments;
  std::vector<std::int64_t> starts, lengths;  ///< Of each sentence.

  /// The first `first_segment` ids are in segment 0, and the rest in segment 1.
  void add(std::span<const std::int32_t> sentence, std::size_t first_segment);
};

/// Points into `values`.
[[nodiscard]] at::Tensor as_tensor(const std::vector<std::int64_t>& values);

class EncoderLayer {
 public:
  EncoderLayer(Weights& weights, const EncoderSpec& spec, const std::string& prefix);

  [[nodiscard]] at::Tensor operator()(const at::Tensor& hidden, const TokenBatch& batch) const;

 private:
  [[nodiscard]] at::Tensor attend(const at::Tensor& hidden, const TokenBatch& batch) const;

  std::int64_t heads_;
  Linear query_, key_, value_, attention_out_;
  LayerNorm attention_norm_;
  Linear expand_, contract_;
  LayerNorm out_norm_;
};

/// A post-norm transformer encoder, from ids to hidden states [tokens, width].
class Encoder {
 public:
  Encoder(Weights& weights, const EncoderSpec& spec);

  [[nodiscard]] at::Tensor operator()(const TokenBatch& batch) const;

 private:
  at::Tensor words_, positions_, segments_;
  LayerNorm norm_;
  std::vector<EncoderLayer> layers_;
};

}  // namespace wisdom::libtorch
