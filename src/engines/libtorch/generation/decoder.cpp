#include "generation/decoder.hpp"

#include <ATen/record_function.h>

namespace wisdom::libtorch {

Decoder::Decoder(const Family& family, Weights& weights)
    : transformer_(family.transformer(weights)),
      head_(family.language_head(weights)),
      caches_(transformer_.layers.size()) {}

void Decoder::start(std::span<const engines::TokenizedInput> prompts) {
  prompts_ = prompts;
  for (auto& cache : caches_) cache.clear();
  cached_rows_ = 0;
  rows_.resize(prompts.size());
  for (auto& rows : rows_) rows.clear();
}

at::Tensor Decoder::step(std::span<const Hypothesis> hypotheses) {
  tokens_.clear();
  for (const auto& hypothesis : hypotheses) {
    auto& rows = rows_[hypothesis.sentence];
    const auto ids = rows.empty() ? std::span<const std::int32_t>(prompts_[hypothesis.sentence].encoding.ids)
                                  : std::span<const std::int32_t>(&hypothesis.token, 1);
    for (const auto id : ids) {
      tokens_.ids.push_back(id);
      tokens_.positions.push_back(std::ssize(rows));
      rows.push_back(cached_rows_++);
    }
    tokens_.mask.add(std::ssize(ids), rows);
    tokens_.kept.push_back(std::ssize(tokens_.ids) - 1);
  }
  const auto hidden = transformer_(tokens_, caches_);
  RECORD_USER_SCOPE("head");
  return to_host(head_(hidden));
}

}  // namespace wisdom::libtorch
