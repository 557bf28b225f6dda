#include "layers/norm.hpp"

#include <ATen/ops/layer_norm.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/record_function.h>

#include "layers/rows.hpp"

namespace wisdom::libtorch {

Norm::Norm(Weights& weights, const std::string& name, const Dimension& width, double epsilon, NormKind kind)
    : weight_(weights.take(name + ".weight", {width})),
      bias_(kind == NormKind::layer ? weights.take(name + ".bias", {width}) : at::Tensor()),
      epsilon_(epsilon),
      centred_(kind != NormKind::root_mean_square),
      packed_(weights.compute().packed) {}

void Norm::run_kernel(const float* input, std::int64_t rows, float* output) const {
  kernels::normalize({.input = input,
                      .rows = rows,
                      .width = weight_.size(0),
                      .weight = weight_.const_data_ptr<float>(),
                      .bias = bias_.defined() ? bias_.const_data_ptr<float>() : nullptr,
                      .centred = centred_,
                      .epsilon = static_cast<float>(epsilon_),
                      .output = output});
}

at::Tensor Norm::operator()(const at::Tensor& input) const {
  if (!packed_) {
    return centred_ ? at::layer_norm(input, weight_.sizes(), weight_, bias_, epsilon_)
                    : at::rms_norm(input, weight_.sizes(), weight_, epsilon_);
  }
  RECORD_FUNCTION(centred_ ? "wisdom::layer_norm" : "wisdom::rms_norm", c10::ArrayRef<const c10::IValue>{});
  TORCH_CHECK(input.is_contiguous() && input.dim() == 2 && input.size(1) == weight_.size(0),
              "a norm got the wrong shape");
  auto output = scratch_rows(input.size(0), input.size(1));
  run_kernel(input.const_data_ptr<float>(), input.size(0), output.data_ptr<float>());
  return output;
}

void Norm::each_head(const at::Tensor& rows, std::int64_t first, std::int64_t heads) const {
  const auto width = weight_.size(0);
  if (!packed_) {
    const auto chosen = rows.view({rows.size(0), -1, width}).narrow(1, first, heads);
    chosen.copy_((*this)(chosen));
    return;
  }
  RECORD_FUNCTION("wisdom::head_norm", c10::ArrayRef<const c10::IValue>{});
  for (std::int64_t row = 0; row < rows.size(0); ++row) {
    auto* values = rows.data_ptr<float>() + row * rows.stride(0) + first * width;
    run_kernel(values, heads, values);
  }
}

}  // namespace wisdom::libtorch
