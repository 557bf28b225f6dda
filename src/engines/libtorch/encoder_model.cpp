#include <ATen/record_function.h>
#include <fmt/format.h>

#include "wisdom/core/units.hpp"
#include "wisdom/engines/libtorch/network_model.hpp"
#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {
namespace {

using protocol::Stage;

/// An encoder with a task's head.
class EncoderModel final : public NetworkModel {
 public:
  EncoderModel(const protocol::LoadRequest& request, const ConfigFile& config, const worker::TimeStage& time_stage)
      : NetworkModel(request.settings) {
    time_stage(Stage::config, [&] {
      auto spec = read_encoder_spec(config);
      blueprint_ = {{request, config}, std::move(spec)};
      facts = {.task = blueprint_->task, .architecture = config.get<std::string>("model_type", "bert")};
    });
    time_stage(Stage::tokenizer, [&] {
      blueprint_->read_tokenizer();
      check_vocabulary(*blueprint_->tokenizer, blueprint_->spec.vocabulary);
    });
    load_weights(
        time_stage, [&] { return build(*request.paths.weights); },
        [&](Weights& weights) { task_->prepare(weights, facts); });
  }

  void stage(const protocol::Batch& batch) override {
    references_.clear();
    for (const auto& input : batch) references_.push_back(input.reference);
  }

  void tokenize(const protocol::Batch& batch) override {
    inputs_.clear();
    tokens_.clear();
    for (const auto& input : batch) {
      const auto& framed = inputs_.emplace_back((*framer_)(input));
      engines::require_tokens(framed, input);
      tokens_.add(framed.encoding, task_->wanted(framed), blueprint_->spec);
    }
  }

  void decode() override {
    outputs_.clear();
    translating_errors([&] {
      // A head gives a row for each input, or for each row that it read.
      entries_ =
          result_.size(0) == std::ssize(inputs_) ? result_.split(1) : result_.split_with_sizes(tokens_.kept_counts);
      for (const auto& entry : entries_) outputs_.push_back(task_->decode(entry));
    });
  }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      auto& answer = answers.emplace_back(framer_->answer(inputs_[index], outputs_[index]));
      if (index < references_.size() && references_[index])
        answer.reference_rank = task_->rank_of(*references_[index], entries_[index]);
    }
    return answers;
  }

 private:
  Weights build(const fs::path& path) {
    const auto& spec = blueprint_->spec;
    auto file = checkpoint::open_checkpoint(path);
    auto names = name_weights(file, spec);
    Weights weights(std::move(file), compute, std::move(names));
    encoder_.emplace(weights, spec);
    task_ = make_task(*blueprint_, weights);
    framer_.emplace(*blueprint_->tokenizer, blueprint_->task, blueprint_->max_length(),
                    [this](std::string_view text, std::size_t most) { return task_->frame(text, most); });
    weights.check_all_taken(
        fmt::format("the encoder of {} that {} describes", counted(static_cast<std::size_t>(spec.layers), "layer"),
                    blueprint_->config.path().string()),
        [&](const std::string& name) { return belongs_to_head(name, spec) || name == kCandidateTable; });
    return weights;
  }

  void run() override {
    entries_.clear();
    result_.reset();
    const auto hidden = (*encoder_)(tokens_);
    RECORD_USER_SCOPE("head");
    result_ = to_host(task_->head(hidden, tokens_));
  }

  std::optional<Blueprint> blueprint_;
  std::optional<Encoder> encoder_;
  std::unique_ptr<Task> task_;
  std::optional<engines::Framer> framer_;

  std::vector<std::optional<std::string>> references_;
  std::vector<Framed> inputs_;
  TokenBatch tokens_;
  at::Tensor result_;
  std::vector<at::Tensor> entries_;
  std::vector<protocol::Output> outputs_;
};

}  // namespace

std::unique_ptr<worker::Model> load_encoder(const protocol::LoadRequest& request, const ConfigFile& config,
                                            const worker::TimeStage& time_stage) {
  return std::make_unique<EncoderModel>(request, config, time_stage);
}

}  // namespace wisdom::libtorch
