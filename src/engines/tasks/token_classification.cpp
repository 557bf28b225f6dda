#include <algorithm>

#include "labels.hpp"
#include "task_table.hpp"

namespace wisdom::engines {
namespace {

/// The best label of each token, and its probability.
class TokenClassification final : public Task {
 public:
  TokenClassification(const TextSetup& text_setup, Network& network) : Task(text_setup), labels_(setup.config) {
    network.add_token_classifier(labels_.count());
  }

  protocol::Prediction decode(Rows logits) override {
    protocol::TokenLabels tokens;
    for (std::size_t token = 0; token < logits.count(); ++token) {
      const auto row = logits[token];
      const auto best = std::ranges::max_element(row);
      tokens.labels.push_back(labels_.name(static_cast<std::size_t>(best - row.begin())));
      tokens.scores.push_back(1 / softmax_denominator(row, *best));
    }
    return tokens;
  }

 private:
  Labels labels_;
};

}  // namespace

std::unique_ptr<Task> make_token_classification(const TextSetup& setup, Network& network) {
  return std::make_unique<TokenClassification>(setup, network);
}

}  // namespace wisdom::engines
