#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "layers/blocks.hpp"
#include "spec.hpp"

namespace wisdom::libtorch::fairseq {

/// From tokens and their places in their sentences, from 0, to a stack's first hidden rows.
class Embedding {
 public:
  Embedding(Weights& weights, const Spec& spec, const StackSpec& stack);

  [[nodiscard]] at::Tensor operator()(std::span<const std::int64_t> ids, std::vector<std::int64_t> places);

 private:
  EmbeddingTable tokens_;
  double scale_;
  Positions position_kind_;
  std::optional<EmbeddingTable> learned_;
  at::Tensor sinusoids_;  ///< Grows with the longest sentence so far.
  std::optional<Norm> norm_;
};

class SourceEncoder {
 public:
  SourceEncoder(Weights& weights, const Spec& spec);

  /// A row for each token of each sentence.
  [[nodiscard]] at::Tensor operator()(std::span<const text::Ids> sentences);

 private:
  Embedding embedding_;
  std::vector<Layer> layers_;
  std::optional<Norm> norm_;
};

/// Reads one token of each beam at a step. Beams share the keys and values of their sentence and of their common past.
class TargetDecoder {
 public:
  TargetDecoder(Weights& weights, const Spec& spec);

  /// Forgets the last search. `encoded` is the encoder's answer to those sentences.
  void start(const at::Tensor& encoded, std::span<const text::Ids> sentences);
  /// Log-probabilities [beams, vocabulary], on the CPU.
  [[nodiscard]] at::Tensor step(std::span<const Hypothesis> beams);

 private:
  struct DecoderLayer {
    std::string name;  ///< In a profile.
    AttentionBlock own, across;
    Linear project_source;
    FeedForwardBlock feed_forward;
    KeyValueCache past;
    at::Tensor source;  ///< Its keys and values.
  };
  using Rows = std::vector<std::int64_t>;

  Embedding embedding_;
  std::vector<DecoderLayer> layers_;
  std::optional<Norm> norm_;
  Linear output_;

  std::vector<Rows> source_rows_;  ///< By sentence.
  std::vector<Rows> past_rows_;    ///< By beam of the last step, in the caches.
  std::int64_t cached_rows_ = 0;
};

}  // namespace wisdom::libtorch::fairseq
