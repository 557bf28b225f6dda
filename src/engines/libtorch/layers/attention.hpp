#pragma once

#include <cstdint>
#include <optional>

#include "layers/attention_mask.hpp"
#include "layers/compute.hpp"
#include "layers/rows.hpp"

namespace wisdom::libtorch {

/// Multi-head attention, without the linear layers around it.
struct Attention {
  /// Scores are scaled by the root of a head's width. Without `key_head_count`, each head has keys of its own.
  Attention(const Compute& compute, std::int64_t head_count, std::int64_t width_of_head,
            std::optional<std::int64_t> key_head_count = {});

  /// The queries are the first columns of theirs, and keys and values the last of theirs, so a fused projection
  /// serves as both.
  [[nodiscard]] at::Tensor operator()(const at::Tensor& queries, const at::Tensor& keys_values,
                                      const AttentionMask& mask) const;
  [[nodiscard]] std::int64_t key_width() const { return key_heads * head_width; }

  std::int64_t heads, key_heads, head_width;
  double scale;
  Window window;
  at::Tensor distance_bias;  ///< Optional: [heads, 2 reach + 1], for each key's place less its query's.
  bool packed;
  /// On the plain path, one call for the whole batch. A GPU gains by that, and a CPU would pay for the padding.
  bool pads_batch;
};

/// With LibTorch's operators.
[[nodiscard]] at::Tensor attend_plainly(const Attention& attention, const at::Tensor& queries,
                                        const at::Tensor& keys_values, const AttentionMask& mask);

/// One layer's keys and values. Rows are numbered in the order of their arrival, and never move.
class KeyValueCache {
 public:
  /// Adds the last `columns` of each row, and returns all that it holds, perhaps with unused rows after them.
  const at::Tensor& append(const at::Tensor& rows, std::int64_t columns);
  /// Keeps the memory.
  void clear() { used_ = 0; }

 private:
  at::Tensor rows_;
  std::int64_t used_ = 0;
};

}  // namespace wisdom::libtorch
