#include "layers/blocks.hpp"

#include <ATen/record_function.h>

namespace wisdom::libtorch {
namespace {

/// `work` takes its input, and adds `hidden` to its output.
at::Tensor normed(const at::Tensor& hidden, const std::optional<Norm>& norm, NormPlacement norm_placement,
                  const auto& work) {
  if (!norm) return work(hidden);
  return norm_placement == NormPlacement::before ? work((*norm)(hidden)) : (*norm)(work(hidden));
}

}  // namespace

at::Tensor AttentionBlock::operator()(const at::Tensor& hidden, const AttentionMask& mask, KeyValueCache* cache) const {
  RECORD_USER_SCOPE("attention");
  return normed(hidden, norm, norm_placement, [&](const at::Tensor& input) {
    const auto projected = project(input);
    if (query_norm) query_norm->each_head(projected, 0, attention.heads);
    if (key_norm) key_norm->each_head(projected, attention.heads, attention.key_heads);
    if (rotary) (*rotary)(projected, attention.heads + attention.key_heads, mask.places(), attention.packed);
    const auto& keys_values = cache == nullptr ? projected : cache->append(projected, 2 * attention.key_width());
    return out(attention(projected, keys_values, mask), hidden);
  });
}

at::Tensor AttentionBlock::across(const at::Tensor& hidden, const at::Tensor& keys_values,
                                  const AttentionMask& mask) const {
  RECORD_USER_SCOPE("cross-attention");
  return normed(hidden, norm, norm_placement,
                [&](const at::Tensor& input) { return out(attention(project(input), keys_values, mask), hidden); });
}

at::Tensor Gate::operator()(const at::Tensor& input) const {
  const auto width = input.size(1) / 2;
  if (!packed_)
    return activate(input.narrow(1, 0, width).contiguous(), activation_).mul_(input.narrow(1, width, width));
  RECORD_FUNCTION("wisdom::gate", c10::ArrayRef<const c10::IValue>{});
  auto output = scratch_rows(input.size(0), width);
  kernels::gate({input.const_data_ptr<float>(), input.size(0), width, activation_, output.data_ptr<float>()});
  return output;
}

at::Tensor FeedForwardBlock::operator()(const at::Tensor& hidden) const {
  RECORD_USER_SCOPE("feed-forward");
  return normed(hidden, norm, norm_placement, [&](const at::Tensor& input) {
    return contract(gate ? (*gate)(expand(input)) : expand(input), hidden);
  });
}

at::Tensor Layer::operator()(const at::Tensor& hidden, const AttentionMask& mask, std::span<const std::int64_t> kept,
                             KeyValueCache* cache) const {
  RECORD_USER_SCOPE(name.c_str());
  const auto attended = attention(hidden, mask, cache);
  return feed_forward(kept.empty() || std::ssize(kept) == attended.size(0) ? attended : select_rows(attended, kept));
}

}  // namespace wisdom::libtorch
