#include "layers/transformer.hpp"

#include <ATen/record_function.h>

namespace wisdom::libtorch {

void Tokens::clear() {
  for (auto* values : {&ids, &positions, &segments, &kept}) values->clear();
  mask.clear();
}

at::Tensor Transformer::operator()(const Tokens& tokens, std::span<KeyValueCache> caches) const {
  auto hidden = [&] {
    RECORD_USER_SCOPE("embeddings");
    auto sum = words(tokens.ids);
    if (segments) sum.add_((*segments)(tokens.segments));
    if (positions) sum.add_((*positions)(tokens.positions));
    return first_norm ? (*first_norm)(sum) : sum;
  }();
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const auto kept = std::span(tokens.kept).first(index + 1 == layers.size() ? tokens.kept.size() : 0);
    hidden = layers[index](hidden, tokens.mask, kept, caches.empty() ? nullptr : &caches[index]);
  }
  RECORD_USER_SCOPE("head");
  return last_norm ? (*last_norm)(hidden) : hidden;
}

}  // namespace wisdom::libtorch
