#include "wisdom/engines/libtorch/matrix.hpp"

#include <algorithm>

#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>
#include <ATen/record_function.h>

#include "huge_pages.hpp"
#include "kernels/kernels.hpp"
#include "wisdom/engines/libtorch/rows.hpp"

namespace wisdom::libtorch {
namespace {

using kernels::Packing;

/// Whole panels.
constexpr std::int64_t kRowsInSlice = 4096;

at::Tensor activate(at::Tensor input, Activation activation) {
  switch (activation) {
    case Activation::gelu:
      return at::gelu_(input);
    case Activation::gelu_tanh:
      return at::gelu_(input, "tanh");
    case Activation::relu:
      return input.relu_();
    case Activation::silu:
      return at::silu_(input);
    case Activation::tanh:
      return input.tanh_();
    case Activation::none:
      break;
  }
  return input;
}

const float* floats_or_null(const at::Tensor& tensor) {
  return tensor.defined() ? tensor.const_data_ptr<float>() : nullptr;
}

}  // namespace

Matrix::Matrix(std::vector<at::Tensor> parts, Layout layout) : parts_(std::move(parts)), layout_(layout) {
  const auto output_axis = layout == Layout::outputs_first ? 0 : 1;
  inputs_ = parts_.front().size(1 - output_axis);
  for (const auto& part : parts_) outputs_ += part.size(output_axis);
}

void Matrix::pack(bool as_int8, const std::function<void(std::span<const std::byte>)>& release) {
  if (!multiplied_) return;
  int8_ = as_int8;
  std::vector<const float*> rows;
  for (const auto& part : parts_) {
    const auto* first = part.const_data_ptr<float>();
    for (std::int64_t row = 0; row < part.size(0); ++row) rows.push_back(first + row * part.size(1));
  }
  const auto packing = int8_ ? Packing::int8 : Packing::fp32;
  packed_ = memory_for_weights(static_cast<std::size_t>(kernels::packed_bytes(inputs_, outputs_, packing)));
  const bool keeps_parts = freed(as_int8) == 0;
  const bool sliced = !keeps_parts && parts_.size() == 1 && layout_ == Layout::outputs_first;
  const auto row_size = parts_.front().size(1);
  for (std::int64_t first = 0, count = 0; first < std::ssize(rows); first += count) {
    count = sliced ? std::min(std::ssize(rows) - first, kRowsInSlice) : std::ssize(rows);
    auto* place = packed_.get() + kernels::packed_bytes(inputs_, first, packing);
    kernels::pack({std::span(rows).subspan(first, count), row_size, layout_ == Layout::inputs_first}, packing, place);
    if (count < std::ssize(rows)) release(std::as_bytes(std::span(rows[first], count * row_size)));
  }
  if (!keeps_parts) parts_.clear();
}

at::Tensor Matrix::multiply_plainly(const at::Tensor& input, const at::Tensor& bias) const {
  if (parts_.size() == 1) return at::linear(input, layout_ == Layout::inputs_first ? parts_[0].t() : parts_[0], bias);
  std::vector<at::Tensor> outputs;
  outputs.reserve(parts_.size());
  for (std::int64_t first = 0; const auto& part : parts_) {
    outputs.push_back(at::linear(input, part, bias.defined() ? bias.narrow(0, first, part.size(0)) : bias));
    first += part.size(0);
  }
  return at::cat(outputs, 1);
}

at::Tensor Matrix::multiply(const at::Tensor& input, const at::Tensor& bias, Activation activation,
                            const at::Tensor& residual) const {
  if (!packed_) {
    const auto output = activate(multiply_plainly(input, bias), activation);
    return residual.defined() ? output.add_(residual) : output;
  }
  RECORD_FUNCTION(int8_ ? "wisdom::linear_int8" : "wisdom::linear", c10::ArrayRef<const c10::IValue>{});
  TORCH_CHECK(input.is_contiguous() && input.dim() == 2 && input.size(1) == inputs_, "a layer got the wrong shape");
  auto output = scratch_rows(input.size(0), outputs_);
  TORCH_CHECK(!residual.defined() || (residual.is_contiguous() && residual.sizes() == output.sizes()),
              "a residual has the wrong shape");
  kernels::multiply({.input = input.const_data_ptr<float>(),
                     .rows = input.size(0),
                     .inputs = inputs_,
                     .outputs = outputs_,
                     .packed = packed_.get(),
                     .bias = floats_or_null(bias),
                     .activation = activation,
                     .residual = floats_or_null(residual),
                     .output = output.data_ptr<float>()},
                    int8_ ? Packing::int8 : Packing::fp32);
  return output;
}

at::Tensor Matrix::look_up(std::span<const std::int64_t> ids) const {
  if (!parts_.empty()) return select_rows(parts_.front(), ids);
  check_rows(ids, outputs_);
  auto rows = scratch_rows(std::ssize(ids), inputs_);
  for (auto* row = rows.data_ptr<float>(); const auto id : ids) {
    kernels::unpack_output(packed_.get(), inputs_, id, row);
    row += inputs_;
  }
  return rows;
}

}  // namespace wisdom::libtorch
