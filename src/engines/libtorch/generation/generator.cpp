#include <fmt/format.h>

#include "generation/decoder.hpp"
#include "generation/generate.hpp"
#include "generation/greedy_search.hpp"
#include "native_model.hpp"
#include "wisdom/engines/tasks/preprocessor.hpp"

namespace wisdom::libtorch {
namespace {

using protocol::Stage;

/// A decoder that continues each prompt. An answer that has ended costs nothing in its batch's later steps.
class Generator final : public NativeModel {
 public:
  Generator(Described described, const worker::TimeStage& time_stage)
      : NativeModel(described.setup.request.settings),
        family_(std::move(described.family)),
        setup_(std::move(described.setup)) {
    time_stage(Stage::config, [&] { read_rules(); });
    time_stage(Stage::tokenizer, [&] {
      setup_.read_tokenizer();
      setup_.check_vocabulary(family_->vocabulary);
      preprocessor_.emplace(*setup_.tokenizer, setup_.task, setup_.max_length());
    });
    load_weights(
        &setup_.config, time_stage,
        [&] {
          auto weights = open_weights(*family_, setup_);
          decoder_.emplace(*family_, weights);
          check_all_taken(weights, *family_, setup_);
          return weights;
        },
        [&](Weights& weights) { decoder_->prepare(weights); });
  }

  void tokenize(const protocol::Batch& batch) override {
    prompts_.clear();
    for (const auto& input : batch) {
      auto& prompt = prompts_.emplace_back((*preprocessor_)(input));
      if (prompt.encoding.ids.empty() && start_) prompt.encoding.ids = {*start_};
      engines::require_tokens(prompt, input);
    }
  }

  void decode() override {
    texts_.clear();
    while (texts_.size() < prompts_.size()) {
      const auto tokens = search_->best(texts_.size());
      texts_.push_back(
          setup_.tokenizer->decode(tokens.first(tokens.size() - (search_->is_end(tokens.back()) ? 1 : 0))));
    }
  }

  [[nodiscard]] std::optional<worker::Generation> generation() const override { return generation_; }

  [[nodiscard]] std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    for (std::size_t index = 0; index < prompts_.size(); ++index) {
      answers.push_back(preprocessor_->answer(prompts_[index], protocol::Text{texts_[index]}));
      answers.back().output_tokens = static_cast<int>(search_->best(index).size());
    }
    return answers;
  }

 private:
  void read_rules() {
    const auto rules = read_generation_rules(setup_, family_->usual_tokens);
    if (rules.most_tokens >= family_->positions.size) {
      throw Error(Fault::unsupported, fmt::format("cannot generate {} tokens", rules.most_tokens),
                  family_->positions.source, "Lower --max-new-tokens.");
    }
    // What it reads and what it writes share its positions.
    setup_.positions = static_cast<std::size_t>(family_->positions.size - rules.most_tokens);
    facts = {.task = setup_.task, .architecture = architecture_in(setup_.config)};
    if (setup_.has_chat_template()) facts.chat_template = "unused";
    if (facts.chat_template && setup_.request.conversations)
      throw unsupported(setup_.config.path(), "chat templates are not implemented");
    facts.notes.push_back(fmt::format("Each answer is {}at most {} new tokens, found greedily.",
                                      rules.least_tokens > 0 ? fmt::format("at least {} and ", rules.least_tokens) : "",
                                      rules.most_tokens));
    start_ = rules.start;
    search_.emplace(rules);
  }

  void run() override {
    decoder_->start(prompts_);
    generation_ = {};
    search_->start(prompts_);
    generate(*search_, [&](auto hypotheses) { return decoder_->step(hypotheses); }, generation_);
  }

  std::unique_ptr<Family> family_;
  engines::TextSetup setup_;
  std::optional<engines::Preprocessor> preprocessor_;
  std::optional<std::int32_t> start_;
  std::optional<Decoder> decoder_;
  std::optional<GreedySearch> search_;

  std::vector<engines::TokenizedInput> prompts_;
  std::vector<std::string> texts_;
  worker::Generation generation_;
};

}  // namespace

std::unique_ptr<worker::Model> load_generator(Described described, const worker::TimeStage& time_stage) {
  return std::make_unique<Generator>(std::move(described), time_stage);
}

}  // namespace wisdom::libtorch
