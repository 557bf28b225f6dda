#include "wisdom/engines/common/labels.hpp"
#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

using engines::Scoring;

class Classification final : public Task {
 public:
  Classification(const Blueprint& blueprint, Weights& weights, const EncoderSpec& spec)
      : blueprint_(blueprint),
        labels_(blueprint.config),
        pooler_(weights, spec.pooler, spec.width, spec.width, spec.pooler_activation),
        classifier_(weights, spec.classifier, spec.width, labels_.count()) {}

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return {blueprint_.tokenizer->encode(text, max_length)};
  }

  Stretch wanted(const Framed& /*input*/) const override { return {0, 1}; }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& /*batch*/) const override {
    return classifier_(pooler_(hidden));
  }

  protocol::Output decode(const at::Tensor& entry) const override {
    return rank(to_scores(entry), [&](std::int64_t index) { return labels_.name(index); });
  }

 private:
  at::Tensor to_scores(const at::Tensor& logits) const {
    if (labels_.scoring() == Scoring::raw) return logits;
    return labels_.scoring() == Scoring::sigmoid ? logits.sigmoid() : logits.softmax(1);
  }

  const Blueprint& blueprint_;
  engines::Labels labels_;
  Linear pooler_, classifier_;
};

}  // namespace

std::unique_ptr<Task> make_classification(const Blueprint& blueprint, Weights& weights) {
  return std::make_unique<Classification>(blueprint, weights, blueprint.spec);
}

}  // namespace wisdom::libtorch
