#include "wisdom/engines/common/labels.hpp"
#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

class FillMask final : public Task {
 public:
  FillMask(const Blueprint& blueprint, Weights& weights)
      : tokenizer_(*blueprint.tokenizer),
        mask_(blueprint.need(tokenizer_.special().mask, "mask")),
        head_(weights, blueprint.spec, blueprint.config) {}

  void prepare(Weights& weights, protocol::ModelInfo& /*info*/) override { head_.prepare(weights); }

  Framed frame(std::string_view text, std::size_t max_length) const override {
    return engines::frame_with_mask(tokenizer_, mask_, text, max_length);
  }

  Stretch wanted(const Framed& input) const override { return {static_cast<std::int64_t>(input.focus), 1}; }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& /*batch*/) const override { return head_(hidden); }

  protocol::Output decode(const at::Tensor& entry) const override {
    return rank(entry.softmax(1), [&](std::int64_t id) { return engines::token_label(tokenizer_, id); });
  }

 private:
  const text::Tokenizer& tokenizer_;
  std::int32_t mask_;
  MaskedLmHead head_;
};

}  // namespace

std::unique_ptr<Task> make_fill_mask(const Blueprint& blueprint, Weights& weights) {
  return std::make_unique<FillMask>(blueprint, weights);
}

}  // namespace wisdom::libtorch
