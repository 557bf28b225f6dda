#include "wisdom/engines/libtorch/attention.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/record_function.h>

#include "kernels/kernels.hpp"

namespace wisdom::libtorch {
namespace {

/// [1, heads, queries, keys]
at::Tensor bias_of_group(const at::Tensor& distance_bias, const AttentionMask::Group& group) {
  const auto places = [&](std::int64_t count) { return at::arange(count, distance_bias.options().dtype(at::kLong)); };
  const auto columns = places(group.keys).sub(places(group.queries).unsqueeze(1)).add_(distance_bias.size(1) / 2);
  return distance_bias.index_select(1, columns.view(-1)).view({1, -1, group.queries, group.keys});
}

at::Tensor attend_plainly(const Attention& attention, const at::Tensor& queries, const at::Tensor& keys_values,
                          const AttentionMask& mask) {
  const auto by_head = [&](const at::Tensor& rows, std::int64_t column) {
    return rows.narrow(1, column, attention.width).view({1, rows.size(0), attention.heads, -1}).transpose(1, 2);
  };
  std::vector<at::Tensor> attended;
  for (const auto& group : mask.groups()) {
    const auto rows = mask.key_rows(group);
    const bool adjacent =
        std::ranges::adjacent_find(rows, [](auto row, auto next) { return next != row + 1; }) == rows.end();
    const auto seen = adjacent ? keys_values.narrow(0, rows.front(), group.keys) : select_rows(keys_values, rows);
    std::optional<at::Tensor> bias;
    if (attention.distance_bias.defined()) bias = bias_of_group(attention.distance_bias, group);
    const auto heads = at::scaled_dot_product_attention(
        by_head(queries.narrow(0, group.first_query, group.queries), 0), by_head(seen, -2 * attention.width),
        by_head(seen, -attention.width), bias, 0, group.masking == Masking::causal, attention.scale);
    attended.push_back(heads.transpose(1, 2).reshape({group.queries, -1}));
  }
  return attended.size() == 1 ? attended.front() : at::cat(attended);
}

}  // namespace

Attention::Attention(const Compute& compute, std::int64_t total_width, std::int64_t head_count)
    : width(total_width),
      heads(head_count),
      scale(std::sqrt(static_cast<double>(heads) / static_cast<double>(width))),
      packed(compute.packed) {}

at::Tensor Attention::operator()(const at::Tensor& queries, const at::Tensor& keys_values,
                                 const AttentionMask& mask) const {
  if (!packed) return attend_plainly(*this, queries, keys_values, mask);
  RECORD_FUNCTION("wisdom::attention", c10::ArrayRef<const c10::IValue>{});
  auto output = scratch_rows(queries.size(0), width);
  kernels::attend({.queries = queries.const_data_ptr<float>(),
                   .query_stride = queries.stride(0),
                   .keys = keys_values.const_data_ptr<float>() + keys_values.size(1) - 2 * width,
                   .key_stride = keys_values.stride(0),
                   .heads = heads,
                   .head_width = width / heads,
                   .scale = static_cast<float>(scale),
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
