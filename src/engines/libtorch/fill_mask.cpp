#include <algorithm>

#include <fmt/format.h>

#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

class FillMask final : public Task {
 public:
  FillMask(const Blueprint& blueprint, Weights& weights)
      : tokenizer_(*blueprint.tokenizer),
        mask_(blueprint.need(tokenizer_.special().mask, "mask")),
        head_(weights, blueprint.spec, blueprint.config) {}

  Framed frame(std::string_view text, std::size_t max_length) const override {
    Framed framed{tokenizer_.encode(text, max_length)};
    auto& ids = framed.encoding.ids;
    const auto masks = std::ranges::count(ids, mask_);
    if (masks > 1) framed.note = "The answer is for the first of several masks";
    if (masks == 0) {
      if (ids.size() == max_length) framed.encoding = tokenizer_.encode(text, max_length - 1);
      const bool closed = !ids.empty() && ids.back() == tokenizer_.special().separator;
      ids.insert(closed ? ids.end() - 1 : ids.end(), mask_);
      framed.note = framed.encoding.cut_tokens > 0 ? "A mask was appended to input that had none before its cut"
                                                   : "A mask was appended to input that had none";
    }
    framed.focus = static_cast<std::size_t>(std::ranges::find(ids, mask_) - ids.begin());
    return framed;
  }

  at::Tensor head(const at::Tensor& hidden, const TokenBatch& batch, std::span<const Framed> inputs) const override {
    auto rows = batch.starts;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      rows[index] += static_cast<std::int64_t>(inputs[index].focus);
    }
    return head_(hidden.index_select(0, as_tensor(rows)));
  }

  protocol::Output decode(const at::Tensor& entry) const override {
    return rank(entry.softmax(0), [&](std::int64_t id) {
      const auto token = tokenizer_.token(static_cast<std::int32_t>(id));
      return token.empty() ? fmt::format("<id {}>", id) : std::string(token);
    });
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
