#include "labels.hpp"
#include "task_table.hpp"

namespace wisdom::engines {
namespace {

class Classification final : public Task {
 public:
  Classification(const TextSetup& text_setup, Network& network) : Task(text_setup), labels_(setup.config) {
    network.add_classifier(labels_.count());
  }

  TokenRange tokens_to_read(const text::Ids& /*ids*/) const override { return {0, 1}; }

  protocol::Prediction decode(Rows logits) override {
    return rank(logits[0], labels_.scoring(), [&](std::size_t index) { return labels_.name(index); });
  }

 private:
  Labels labels_;
};

}  // namespace

std::unique_ptr<Task> make_classification(const TextSetup& setup, Network& network) {
  return std::make_unique<Classification>(setup, network);
}

}  // namespace wisdom::engines
