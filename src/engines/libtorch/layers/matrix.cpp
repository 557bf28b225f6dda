#include "layers/matrix.hpp"

#include <algorithm>

#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>
#include <ATen/record_function.h>

#include "huge_pages.hpp"
#include "layers/rows.hpp"

namespace wisdom::libtorch {
namespace {

using kernels::Packing;

/// Whole panels.
constexpr std::int64_t kRowsInSlice = 4096;

const float* floats_or_null(const at::Tensor& tensor) {
  return tensor.defined() ? tensor.const_data_ptr<float>() : nullptr;
}

Packing packing_of(at::ScalarType type) {
  return type == at::kBFloat16 ? Packing::bf16 : type == at::kHalf ? Packing::fp16 : Packing::fp32;
}

}  // namespace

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

Matrix::Matrix(std::vector<at::Tensor> parts, Layout layout) : parts_(std::move(parts)), layout_(layout) {
  const auto output_axis = layout == Layout::outputs_first ? 0 : 1;
  inputs_ = parts_.front().size(1 - output_axis);
  for (const auto& part : parts_) outputs_ += part.size(output_axis);
}

void Matrix::pack_parts(std::vector<at::Tensor> parts, std::int64_t first_output) {
  std::vector<const std::byte*> rows;
  for (auto& part : parts) {
    if (packing_ == Packing::fp32 || packing_ == Packing::int8) part = part.to(at::kFloat);
    const auto* first = static_cast<const std::byte*>(part.const_data_ptr());
    const auto row_bytes = part.size(1) * part.element_size();
    for (std::int64_t row = 0; row < part.size(0); ++row) rows.push_back(first + row * row_bytes);
  }
  kernels::pack({rows, parts.front().size(1), layout_ == Layout::inputs_first}, *packing_,
                packed_.get() + kernels::packed_bytes(inputs_, first_output, *packing_));
}

void Matrix::pack(bool as_int8, const std::function<void(std::span<const std::byte>)>& release) {
  const auto type = parts_.front().scalar_type();
  const bool one_type = std::ranges::all_of(parts_, [&](const auto& part) { return part.scalar_type() == type; });
  packing_ = as_int8 ? Packing::int8 : one_type && inputs_ % 2 == 0 ? packing_of(type) : Packing::fp32;
  if (!multiplied_) return;
  packed_ = memory_for_weights(static_cast<std::size_t>(kernels::packed_bytes(inputs_, outputs_, *packing_)));
  const bool keeps_parts = freed(as_int8) == 0;
  if (parts_.size() > 1 || layout_ == Layout::inputs_first || outputs_ <= kRowsInSlice) {
    pack_parts(parts_, 0);
  } else {
    for (std::int64_t first = 0; first < outputs_; first += kRowsInSlice) {
      const auto slice = parts_.front().narrow(0, first, std::min(outputs_ - first, kRowsInSlice));
      pack_parts({slice}, first);
      if (!keeps_parts) release({static_cast<const std::byte*>(slice.const_data_ptr()), slice.nbytes()});
    }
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
  RECORD_FUNCTION(packing_ == Packing::int8 ? "wisdom::linear_int8" : "wisdom::linear",
                  c10::ArrayRef<const c10::IValue>{});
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
                    *packing_);
  return output;
}

template <class Element>
at::Tensor Matrix::widened_rows(std::span<const std::int64_t> ids) const {
  RECORD_FUNCTION("wisdom::select_rows", c10::ArrayRef<const c10::IValue>{});
  check_rows(ids, outputs_);
  auto rows = scratch_rows(std::ssize(ids), inputs_);
  for (auto* next = rows.data_ptr<float>(); const auto id : ids) {
    if (!parts_.empty()) {
      next = std::copy_n(parts_.front().const_data_ptr<Element>() + id * inputs_, inputs_, next);
      continue;
    }
    const auto* elements = reinterpret_cast<const Element*>(packed_.get());
    for (std::int64_t input = 0; input < inputs_; ++input)
      *next++ = elements[kernels::packed_place(*packing_, inputs_, id, input)];
  }
  return rows;
}

at::Tensor Matrix::look_up(std::span<const std::int64_t> ids) const {
  if (!packing_) return select_rows(parts_.front(), ids);
  const auto type = parts_.empty() ? *packing_ : packing_of(parts_.front().scalar_type());
  if (type == Packing::fp32) return widened_rows<float>(ids);
  return type == Packing::bf16 ? widened_rows<at::BFloat16>(ids) : widened_rows<at::Half>(ids);
}

}  // namespace wisdom::libtorch
