#pragma once

#include <optional>
#include <span>
#include <vector>

#include "layers/blocks.hpp"

namespace wisdom::libtorch {

/// The tokens of one pass, with their sentences end to end, so that no work goes into padding.
struct Tokens {
  /// Keeps the memory.
  void clear();

  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> positions, segments;  ///< Rows of the tables for those.
  AttentionMask mask;
  std::vector<std::int64_t> kept;  ///< The rows that the head reads.
};

/// One stack of layers, from ids to the hidden states of the rows that are kept.
struct Transformer {
  /// With a cache for each layer, the mask names the rows of all that was read since those were cleared.
  [[nodiscard]] at::Tensor operator()(const Tokens& tokens, std::span<KeyValueCache> caches = {}) const;

  EmbeddingTable words;
  std::optional<EmbeddingTable> positions, segments;
  std::optional<Norm> first_norm;
  std::vector<Layer> layers;
  std::optional<Norm> last_norm;
};

}  // namespace wisdom::libtorch
