#include "wisdom/engines/libtorch/blocks.hpp"

#include <ATen/record_function.h>

namespace wisdom::libtorch {
namespace {

/// `work` takes its input, and adds `hidden` to its output.
at::Tensor normed(const at::Tensor& hidden, const LayerNorm& norm, NormPlacement norm_placement, const auto& work) {
  return norm_placement == NormPlacement::before ? work(norm(hidden)) : norm(work(hidden));
}

}  // namespace

at::Tensor AttentionBlock::operator()(const at::Tensor& hidden, const AttentionMask& mask, KeyValueCache* cache) const {
  RECORD_USER_SCOPE("attention");
  return normed(hidden, norm, norm_placement, [&](const at::Tensor& input) {
    const auto projected = project(input);
    const auto& keys_values = cache == nullptr ? projected : cache->append(projected, 2 * attention.width);
    return out(attention(projected, keys_values, mask), hidden);
  });
}

at::Tensor AttentionBlock::across(const at::Tensor& hidden, const at::Tensor& keys_values,
                                  const AttentionMask& mask) const {
  RECORD_USER_SCOPE("cross-attention");
  return normed(hidden, norm, norm_placement,
                [&](const at::Tensor& input) { return out(attention(project(input), keys_values, mask), hidden); });
}

at::Tensor FeedForwardBlock::operator()(const at::Tensor& hidden) const {
  RECORD_USER_SCOPE("feed-forward");
  return normed(hidden, norm, norm_placement, [&](const at::Tensor& input) { return contract(expand(input), hidden); });
}

at::Tensor Layer::operator()(const at::Tensor& hidden, const AttentionMask& mask, std::span<const std::int64_t> kept,
                             KeyValueCache* cache) const {
  RECORD_USER_SCOPE(name.c_str());
  const auto attended = attention(hidden, mask, cache);
  return feed_forward(kept.empty() || std::ssize(kept) == attended.size(0) ? attended : select_rows(attended, kept));
}

}  // namespace wisdom::libtorch
