#include "wisdom/engines/common/labels.hpp"
#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

class TokenClassification final : public Task {
 public:
  TokenClassification(const Blueprint& blueprint, Weights& weights)
      : tokenizer_(*blueprint.tokenizer),
        labels_(blueprint.config),
        classifier_(weights, "classifier", blueprint.spec.width, labels_.count()) {}

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return {tokenizer_.encode(text, max_length)};
  }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& /*batch*/) const override { return classifier_(hidden); }

  protocol::Output decode(const at::Tensor& entry) const override {
    return engines::label_tokens(values_of(entry), labels_);
  }

 private:
  const text::Tokenizer& tokenizer_;
  engines::Labels labels_;
  Linear classifier_;
};

}  // namespace

std::unique_ptr<Task> make_token_classification(const Blueprint& blueprint, Weights& weights) {
  return std::make_unique<TokenClassification>(blueprint, weights);
}

}  // namespace wisdom::libtorch
