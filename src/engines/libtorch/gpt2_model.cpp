#include <algorithm>
#include <cmath>
#include <limits>

#include <ATen/record_function.h>
#include <fmt/format.h>

#include "gpt2.hpp"
#include "wisdom/engines/libtorch/native_model.hpp"
#include "wisdom/engines/tasks/generation_rules.hpp"
#include "wisdom/engines/tasks/preprocessor.hpp"

namespace wisdom::libtorch {
namespace {

using engines::TokenizedInput;
using protocol::Stage;

/// Continues each prompt greedily. An answer that has ended costs nothing in its batch's later steps.
class Gpt2Model final : public NativeModel {
 public:
  Gpt2Model(const protocol::LoadRequest& request, const ConfigFile& config, const worker::TimeStage& time_stage)
      : NativeModel(request.settings) {
    time_stage(Stage::config, [&] { read_config(request, config); });
    time_stage(Stage::tokenizer, [&] {
      setup_->read_tokenizer();
      setup_->check_vocabulary(spec_->vocabulary);
      preprocessor_.emplace(*setup_->tokenizer, setup_->task, setup_->max_length());
    });
    load_weights(&config, time_stage, [&] {
      auto file = checkpoint::open_checkpoint(*request.paths.weights);
      auto names = name_gpt2_weights(file);
      Weights weights(std::move(file), compute, std::move(names));
      network_.emplace(weights, *spec_);
      weights.check_all_taken(fmt::format("the GPT-2 that {} describes", config.path().string()));
      return weights;
    });
  }

  void tokenize(const protocol::Batch& batch) override {
    sequences_.resize(batch.size());
    for (std::size_t index = 0; const auto& input : batch) {
      auto& prompt = sequences_[index++].prompt = (*preprocessor_)(input);
      if (prompt.encoding.ids.empty() && rules_.start) prompt.encoding.ids = {*rules_.start};
      engines::require_tokens(prompt, input);
    }
  }

  void decode() override {
    for (auto& sequence : sequences_) {
      sequence.text = setup_->tokenizer->decode(
          std::span(sequence.tokens).first(sequence.tokens.size() - (has_ended(sequence) ? 1 : 0)));
    }
  }

  std::optional<worker::Generation> generation() const override { return generation_; }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    for (const auto& sequence : sequences_) {
      answers.push_back(preprocessor_->answer(sequence.prompt, protocol::Text{sequence.text}));
      answers.back().output_tokens = static_cast<int>(sequence.tokens.size());
    }
    return answers;
  }

 private:
  struct Sequence {
    TokenizedInput prompt;
    std::vector<std::int64_t> rows;  ///< Of its tokens in the key-value cache.
    text::Ids tokens;
    std::string text;
  };

  void read_config(const protocol::LoadRequest& request, const ConfigFile& config) {
    spec_.emplace(config);
    auto& setup = setup_.emplace(request, config);
    if (setup.task != "text-generation") {
      throw unsupported(config.path(), fmt::format("{} is not implemented for GPT-2; text-generation is", setup.task));
    }
    rules_ = read_generation_rules(setup);
    if (rules_.most_tokens >= spec_->positions.size) {
      throw Error(Fault::unsupported, fmt::format("cannot generate {} tokens", rules_.most_tokens),
                  spec_->positions.source, "Lower --max-new-tokens.");
    }
    // What it reads and what it writes share its positions.
    setup.positions = static_cast<std::size_t>(spec_->positions.size - rules_.most_tokens);
    facts = {.task = setup.task, .architecture = "gpt2"};
    if (setup.has_chat_template()) facts.chat_template = "unused";
    if (facts.chat_template && request.conversations)
      throw unsupported(config.path(), "chat templates are not implemented");
    facts.notes.push_back(fmt::format("Each answer is at most {} new tokens, found greedily.", rules_.most_tokens));
  }

  bool has_ended(const Sequence& sequence) const {
    return !sequence.tokens.empty() && std::ranges::count(rules_.ends, sequence.tokens.back()) > 0;
  }

  void read_next(Sequence& sequence, std::span<const std::int32_t> ids) {
    for (const auto id : ids) {
      step_.ids.push_back(id);
      step_.positions.push_back(std::ssize(sequence.rows));
      sequence.rows.push_back(cached_rows_++);
    }
    step_.mask.add(std::ssize(ids), sequence.rows, ids.size() > 1 ? Masking::causal : Masking::none);
    step_.last.push_back(std::ssize(step_.ids) - 1);
  }

  std::int32_t choose(std::span<float> logits) const {
    RECORD_USER_SCOPE("search");
    if (std::ranges::any_of(logits, [](float logit) { return std::isnan(logit); })) throw protocol::NotANumber();
    for (const auto end : rules_.ends) {
      if (generation_.steps < rules_.least_tokens && end >= 0 && end < std::ssize(logits))
        logits[end] = -std::numeric_limits<float>::infinity();
    }
    return static_cast<std::int32_t>(std::ranges::max_element(logits) - logits.begin());
  }

  void run() override {
    network_->clear_cache();
    cached_rows_ = 0;
    generation_ = {};
    step_.clear();
    for (auto& sequence : sequences_) {
      sequence.rows.clear();
      sequence.tokens.clear();
      read_next(sequence, sequence.prompt.encoding.ids);
    }
    while (!step_.ids.empty() && generation_.steps < rules_.most_tokens) {
      const auto logits = to_host((*network_)(step_));
      step_.clear();
      for (std::span row(logits.data_ptr<float>(), logits.numel()); auto& sequence : sequences_) {
        if (has_ended(sequence)) continue;
        sequence.tokens.push_back(choose(row.first(logits.size(1))));
        row = row.subspan(logits.size(1));
        if (!has_ended(sequence)) read_next(sequence, std::span(sequence.tokens).last(1));
      }
      if (++generation_.steps == 1) generation_.first_token = Clock::now();
    }
  }

  std::optional<Gpt2Spec> spec_;
  std::optional<engines::TextSetup> setup_;
  engines::GenerationRules rules_;
  std::optional<engines::Preprocessor> preprocessor_;
  std::optional<Gpt2> network_;

  std::vector<Sequence> sequences_;
  Step step_;
  std::int64_t cached_rows_ = 0;
  worker::Generation generation_;
};

}  // namespace

std::unique_ptr<worker::Model> load_gpt2(const protocol::LoadRequest& request, const ConfigFile& config,
                                         const worker::TimeStage& time_stage) {
  return std::make_unique<Gpt2Model>(request, config, time_stage);
}

}  // namespace wisdom::libtorch
