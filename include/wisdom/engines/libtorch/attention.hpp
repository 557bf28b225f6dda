#pragma once

#include <cstdint>

#include "wisdom/engines/libtorch/attention_mask.hpp"
#include "wisdom/engines/libtorch/compute.hpp"
#include "wisdom/engines/libtorch/rows.hpp"

namespace wisdom::libtorch {

/// Multi-head attention, without the linear layers around it.
struct Attention {
  /// Scores are scaled by the root of a head's width. The heads must divide the width.
  Attention(const Compute& compute, std::int64_t total_width, std::int64_t head_count);

  /// The queries are the first `width` columns of theirs, and keys and values the last 2 × `width` of theirs, so a
  /// fused projection serves as both.
  [[nodiscard]] at::Tensor operator()(const at::Tensor& queries, const at::Tensor& keys_values,
                                      const AttentionMask& mask) const;

  std::int64_t width, heads;
  double scale;
  at::Tensor distance_bias;  ///< Optional: [heads, 2 reach + 1], for each key's place less its query's.
  bool packed;
};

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
