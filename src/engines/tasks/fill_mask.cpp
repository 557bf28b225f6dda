#include <algorithm>

#include <fmt/format.h>

#include "task_table.hpp"
#include "wisdom/engines/tasks/ranking.hpp"

namespace wisdom::engines {
namespace {

/// The best tokens for the first mask, which is appended if the text has none.
class FillMask final : public Task {
 public:
  FillMask(const TextSetup& text_setup, Network& network) : Task(text_setup) {
    if (!setup.request.settings.task) refuse_reverse_dictionary(network.read_training());
    mask_ = setup.need(tokenizer.special().mask, "mask");
    network.add_masked_lm();
  }

  TokenizedInput encode(std::string_view text, std::size_t max_length) const override {
    TokenizedInput input{tokenizer.encode(text, max_length)};
    auto& ids = input.encoding.ids;
    const auto masks = std::ranges::count(ids, mask_);
    if (masks > 1) input.note = "The answer is for the first of several masks";
    if (masks > 0) return input;
    if (ids.size() == max_length) input.encoding = tokenizer.encode(text, max_length - 1);
    const bool closed = !ids.empty() && ids.back() == tokenizer.special().separator;
    ids.insert(closed ? ids.end() - 1 : ids.end(), mask_);
    input.note = input.encoding.cut_tokens > 0 ? "A mask was appended to input that had none before its cut"
                                               : "A mask was appended to input that had none";
    return input;
  }

  TokenRange tokens_to_read(const text::Ids& ids) const override {
    return {static_cast<std::size_t>(std::ranges::find(ids, mask_) - ids.begin()), 1};
  }

  protocol::Prediction decode(Rows logits) override {
    return rank(logits[0], Scoring::softmax, [&](std::size_t id) {
      // A model may have more logits than its tokenizer has tokens.
      const auto token = tokenizer.token(static_cast<std::int32_t>(id));
      return token.empty() ? fmt::format("<id {}>", id) : std::string(token);
    });
  }

 private:
  void refuse_reverse_dictionary(const Training& training) const {
    if (!training.slots && !training.table) return;
    throw checkpoint_fault(*setup.request.paths.weights, "it is a reverse dictionary, and holds no candidates to rank",
                           "Add --candidates FILE, or time its language model alone with --task fill-mask.");
  }

  std::int32_t mask_ = 0;
};

}  // namespace

std::unique_ptr<Task> make_fill_mask(const TextSetup& setup, Network& network) {
  return std::make_unique<FillMask>(setup, network);
}

}  // namespace wisdom::engines
