#include "labels.hpp"
#include "task_table.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::engines {
namespace {

class Classification final : public Task {
 public:
  Classification(const TextSetup& text_setup, Network& network)
      : Task(text_setup), labels_(setup.config), scoring_(labels_.scoring()) {
    network.add_classifier(labels_.count());
    if (setup.modules.cross_encoder)
      scoring_ = setup.modules.activation.value_or(labels_.count().size == 1 ? Scoring::sigmoid : Scoring::raw);
  }

  void prepare(protocol::ModelInfo& info) override {
    const auto& config = setup.config;
    const auto own = dump_json(
        {config.get("sbert_ce_default_activation_function", Json()), config.get("sentence_transformers", Json())});
    const bool has_activation = own.find("torch.nn") != std::string::npos;
    if (!setup.modules.cross_encoder && own.find("Identity") != std::string::npos && scoring_ != Scoring::raw)
      info.notes.emplace_back(
          "The scores are those of transformers' pipeline. CrossEncoder would give the logits, in the same order.");
    bool entails = false;
    for (std::size_t index = 0; std::cmp_less(index, std::min<std::int64_t>(labels_.count().size, 3)); ++index)
      entails |= lower(labels_.name(index)).starts_with("entail");
    if (setup.modules.cross_encoder || has_activation || entails ||
        (labels_.count().size == 1 && scoring_ != Scoring::raw))
      info.takes = protocol::kPairs;
  }

  TokenRange tokens_to_read(const text::Ids& /*ids*/) const override { return {0, 1}; }

  protocol::Prediction decode(Rows logits) override {
    return rank(logits[0], scoring_, [&](std::size_t index) { return labels_.name(index); });
  }

 private:
  Labels labels_;
  Scoring scoring_;
};

}  // namespace

std::unique_ptr<Task> make_classification(const TextSetup& setup, Network& network) {
  return std::make_unique<Classification>(setup, network);
}

}  // namespace wisdom::engines
