#pragma once

#include <cstdint>
#include <span>

#include <ATen/core/Tensor.h>

namespace wisdom::libtorch {

/// Uninitialised fp32 rows on the CPU. They are lent again once nothing refers to them, so that layers allocate
/// nothing after their first calls.
[[nodiscard]] at::Tensor scratch_rows(std::int64_t rows, std::int64_t width);

/// Points into `values`.
[[nodiscard]] at::Tensor as_tensor(std::span<const std::int64_t> values);

/// Throws `std::out_of_range` for a row that isn't among `count`.
void check_rows(std::span<const std::int64_t> rows, std::int64_t count);

/// A copy of those rows of a dense matrix.
[[nodiscard]] at::Tensor select_rows(const at::Tensor& matrix, std::span<const std::int64_t> rows);

/// Dense, in fp32 and on the CPU. It waits for a GPU's work.
[[nodiscard]] at::Tensor to_host(const at::Tensor& values);

}  // namespace wisdom::libtorch
