#include "layers/head.hpp"

#include <utility>

#include "layers/rows.hpp"

namespace wisdom::libtorch {

void LanguageHead::prepare(Weights& weights, std::span<const std::int64_t> ids) {
  const auto chosen = [&](at::Tensor& all) {
    auto tensor = std::exchange(all, {});
    return ids.empty() || !tensor.defined() ? tensor : weights.adopt(tensor.index_select(0, as_tensor(ids)));
  };
  decoder_.emplace(weights.matrix({chosen(weight_)}), chosen(bias_));
}

at::Tensor LanguageHead::operator()(at::Tensor hidden) const {
  for (const auto& layer : transform_) hidden = layer(hidden);
  return (*decoder_)(hidden);
}

}  // namespace wisdom::libtorch
