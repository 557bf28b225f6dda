#include "layers/attention.hpp"

#include <algorithm>
#include <cmath>

#include <ATen/ops/empty.h>
#include <ATen/record_function.h>

#include "kernels/kernels.hpp"

namespace wisdom::libtorch {

Attention::Attention(const Compute& compute, std::int64_t head_count, std::int64_t width_of_head,
                     std::optional<std::int64_t> key_head_count)
    : heads(head_count),
      key_heads(key_head_count.value_or(heads)),
      head_width(width_of_head),
      scale(1 / std::sqrt(static_cast<double>(head_width))),
      packed(compute.packed),
      pads_batch(compute.device.is_cuda()) {}

at::Tensor Attention::operator()(const at::Tensor& queries, const at::Tensor& keys_values,
                                 const AttentionMask& mask) const {
  if (!packed) return attend_plainly(*this, queries, keys_values, mask);
  RECORD_FUNCTION("wisdom::attention", c10::ArrayRef<const c10::IValue>{});
  auto output = scratch_rows(queries.size(0), heads * head_width);
  kernels::attend({.queries = queries.const_data_ptr<float>(),
                   .query_stride = queries.stride(0),
                   .keys = keys_values.const_data_ptr<float>() + keys_values.size(1) - 2 * key_width(),
                   .key_stride = keys_values.stride(0),
                   .heads = heads,
                   .key_heads = key_heads,
                   .head_width = head_width,
                   .scale = static_cast<float>(scale),
                   .window = window,
                   .distance_bias = distance_bias.defined() ? distance_bias.const_data_ptr<float>() : nullptr,
                   .reach = distance_bias.defined() ? distance_bias.size(1) / 2 : 0,
                   .output = output.data_ptr<float>()},
                  mask);
  return output;
}

const at::Tensor& KeyValueCache::append(const at::Tensor& rows, std::int64_t columns) {
  const auto count = rows.size(0);
  if (!rows_.defined() || used_ + count > rows_.size(0)) {
    auto larger = at::empty({2 * (used_ + count), columns}, rows.options());
    if (used_ > 0) larger.narrow(0, 0, used_).copy_(rows_.narrow(0, 0, used_));
    rows_ = std::move(larger);
  }
  if (rows.is_cpu() && rows.scalar_type() == at::kFloat) {
    // Views would allocate.
    const auto* from = rows.const_data_ptr<float>() + rows.size(1) - columns;
    auto* to = rows_.data_ptr<float>() + used_ * columns;
    for (std::int64_t row = 0; row < count; ++row) to = std::copy_n(from + row * rows.stride(0), columns, to);
  } else {
    rows_.narrow(0, used_, count).copy_(rows.narrow(1, -columns, columns));
  }
  used_ += count;
  return rows_;
}

}  // namespace wisdom::libtorch
