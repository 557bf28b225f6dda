#pragma once

#include <vector>

#include "wisdom/engines/libtorch/blocks.hpp"

namespace wisdom::libtorch {

struct Gpt2Spec {
  /// Refuses options that we don't implement.
  explicit Gpt2Spec(const ConfigFile& config);

  Dimension vocabulary, width, inner_width, positions;
  std::int64_t layers, heads;
  double norm_epsilon;
  Activation activation;
  bool scaled_by_width, scaled_by_layer, tied;
};

[[nodiscard]] WeightNames name_gpt2_weights(const checkpoint::Checkpoint& file);

/// The tokens that a decoder reads in one step: whole prompts at first, then one for each answer that goes on.
struct Step {
  /// Keeps the memory.
  void clear();

  std::vector<std::int64_t> ids, positions;
  AttentionMask mask;              ///< Of all tokens since `Gpt2::clear_cache`, in the order in which they were read.
  std::vector<std::int64_t> last;  ///< The rows whose logits are wanted.
};

class Gpt2 {
 public:
  Gpt2(Weights& weights, const Gpt2Spec& spec);

  /// Empties the key-value cache.
  void clear_cache();
  /// Logits [step.last, vocabulary].
  [[nodiscard]] at::Tensor operator()(const Step& step);

 private:
  EmbeddingTable words_, positions_;
  std::vector<Layer> layers_;
  std::vector<KeyValueCache> caches_;
  LayerNorm norm_;
  Linear head_;
};

}  // namespace wisdom::libtorch
