#include "layers/rows.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/record_function.h>
#include <fmt/format.h>

namespace wisdom::libtorch {

at::Tensor scratch_rows(std::int64_t rows, std::int64_t width) {
  thread_local std::vector<at::Tensor> pool;
  const auto bytes = static_cast<std::size_t>(rows * width) * sizeof(float);
  // The smallest that fits, else the largest, which then grows.
  const auto rank = [&](const at::Tensor& tensor) {
    const auto own = tensor.storage().nbytes();
    return own >= bytes ? own : SIZE_MAX - own;
  };
  at::Tensor* best = nullptr;
  for (auto& tensor : pool) {
    const bool lent = tensor.use_count() > 1 || tensor.storage().use_count() > 1;
    if (!lent && (best == nullptr || rank(tensor) < rank(*best))) best = &tensor;
  }
  if (best == nullptr) best = &pool.emplace_back();
  if (!best->defined() || best->storage().nbytes() < bytes) *best = at::empty({rows, width}, at::kFloat);
  best->unsafeGetTensorImpl()->set_sizes_contiguous({rows, width});
  return *best;
}

at::Tensor as_tensor(std::span<const std::int64_t> values) {
  return at::from_blob(const_cast<std::int64_t*>(values.data()), {std::ssize(values)}, at::kLong);
}

void check_rows(std::span<const std::int64_t> rows, std::int64_t count) {
  const auto outside = std::ranges::find_if(rows, [&](auto row) { return row < 0 || row >= count; });
  if (outside == rows.end()) return;
  throw std::out_of_range(fmt::format("the input asks for row {} of a table that has {}", *outside, count));
}

at::Tensor select_rows(const at::Tensor& matrix, std::span<const std::int64_t> rows) {
  check_rows(rows, matrix.size(0));
  if (!matrix.is_cpu() || matrix.scalar_type() != at::kFloat)
    return matrix.index_select(0, as_tensor(rows).to(matrix.device()));
  RECORD_FUNCTION("wisdom::select_rows", c10::ArrayRef<const c10::IValue>{});
  const auto width = matrix.size(1);
  auto chosen = scratch_rows(std::ssize(rows), width);
  auto* next = chosen.data_ptr<float>();
  for (const auto row : rows) next = std::copy_n(matrix.const_data_ptr<float>() + row * width, width, next);
  return chosen;
}

at::Tensor to_host(const at::Tensor& values) { return values.to(at::kCPU, at::kFloat).contiguous(); }

}  // namespace wisdom::libtorch
