#include "wisdom/engines/tasks/tokenizing.hpp"

#include <fmt/format.h>

#include "wisdom/engines/tasks/preprocessor.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"

namespace wisdom::engines {
namespace {

constexpr std::size_t kUnlimitedTokens = INT32_MAX;

class Tokenizing final : public worker::Model {
 public:
  explicit Tokenizing(std::unique_ptr<text::Tokenizer> tokenizer)
      : tokenizer_(std::move(tokenizer)),
        preprocessor_(*tokenizer_, "tokenize", tokenizer_->max_length().value_or(kUnlimitedTokens)) {}

  protocol::ModelInfo info() const override { return {.task = "tokenize"}; }
  worker::Parts parts() const override { return worker::Parts::tokenize; }

  void tokenize(const protocol::Batch& batch) override {
    inputs_.clear();
    for (const auto& input : batch) inputs_.push_back(preprocessor_(input));
  }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    answers.reserve(inputs_.size());
    for (const auto& input : inputs_) answers.push_back(preprocessor_.answer(input, {}));
    return answers;
  }

 private:
  std::unique_ptr<text::Tokenizer> tokenizer_;
  Preprocessor preprocessor_;
  std::vector<TokenizedInput> inputs_;
};

}  // namespace

std::unique_ptr<worker::Model> load_tokenizing(const protocol::LoadRequest& request,
                                               const worker::TimeStage& time_stage) {
  if (request.settings.precision != "fp32") {
    throw Error(Fault::unsupported, fmt::format("a tokenizer cannot compute in {}", request.settings.precision),
                "Leave out --precision.");
  }
  std::unique_ptr<worker::Model> model;
  time_stage(protocol::Stage::tokenizer, [&] { model = std::make_unique<Tokenizing>(load_tokenizer(request.paths)); });
  return model;
}

}  // namespace wisdom::engines
