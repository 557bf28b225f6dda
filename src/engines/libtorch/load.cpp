#include "wisdom/engines/libtorch/load.hpp"

#include <algorithm>

#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#include <fmt/format.h>
#include <torch/version.h>

#include "exact_length.hpp"
#include "wisdom/engines/libtorch/task.hpp"
#include "wisdom/engines/libtorch/task_choice.hpp"

namespace wisdom::libtorch {
namespace {

using protocol::Stage;

/// LibTorch reports a failed allocation as any other error, and with a stack trace.
template <class Work>
void translating_errors(const Work& work) {
  try {
    work();
  } catch (const c10::Error& error) {
    const std::string message = error.what_without_backtrace();
    if (message.find("can't allocate memory") != std::string::npos) throw std::bad_alloc();
    throw std::runtime_error(message);
  }
}

Blueprint read_blueprint(const protocol::LoadRequest& request) {
  const auto& settings = request.settings;
  if (settings.precision != "fp32" || settings.device != "cpu") {
    throw Error(Fault::unsupported,
                fmt::format("the native engine cannot compute in {} on {}", settings.precision, settings.device),
                "it implements fp32 on the CPU", "Leave out --precision and --device.");
  }
  Blueprint blueprint{request, ConfigFile(fs::path(*request.paths.config_folder) / "config.json")};
  blueprint.spec = read_encoder_spec(blueprint.config);
  blueprint.task = choose_task(request, blueprint.config);
  if (blueprint.task == "embedding") blueprint.modules = read_sentence_modules(*request.paths.folder);
  return blueprint;
}

void check_vocabulary(const Blueprint& blueprint) {
  const auto& tokenizer = *blueprint.tokenizer;
  if (std::cmp_less_equal(tokenizer.size(), blueprint.spec.vocabulary.size)) return;
  throw Error(Fault::model_files, fmt::format("cannot use the tokenizer {}", tokenizer.source().string()),
              fmt::format("its vocabulary of {} tokens is larger than the embedding table: {}", tokenizer.size(),
                          blueprint.spec.vocabulary.source),
              "Use the tokenizer that the model was trained with: see --tokenizer.");
}

class EncoderModel final : public worker::Model {
 public:
  EncoderModel(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
    time_stage(Stage::config, [&] { blueprint_ = read_blueprint(request); });
    time_stage(Stage::tokenizer, [&] {
      blueprint_->tokenizer = text::load_tokenizer(*request.paths.tokenizer_folder);
      if (blueprint_->modules.lower_case) blueprint_->tokenizer->lower_case_first();
      check_vocabulary(*blueprint_);
    });
    time_stage(Stage::checkpoint, [&] {
      at::set_num_threads(*request.settings.threads);  // Converting weights to fp32 already uses them.
      read_checkpoint(*request.paths.weights);
    });
    time_stage(Stage::prepare, [&] { task_->prepare(info_); });
  }

  protocol::ModelInfo info() const override { return info_; }

  void tokenize(const protocol::Batch& batch) override {
    inputs_.clear();
    tokens_ = {};
    for (const auto& input : batch) {
      const auto& framed = inputs_.emplace_back(input.tokens ? exact_->frame(input.text, *input.tokens)
                                                             : task_->frame(input.text, max_length_));
      tokens_.add(framed.encoding.ids, framed.first_segment);
    }
  }

  void forward() override {
    translating_errors([&] { result_ = task_->head((*encoder_)(tokens_), tokens_, inputs_); });
  }

  void decode() override {
    outputs_.clear();
    translating_errors([&] {
      for (const auto& entry : result_.unbind()) outputs_.push_back(task_->decode(entry));
    });
  }

  std::vector<protocol::Answer> answers() const override {
    const auto& special = blueprint_->tokenizer->special();
    const auto from_text = [&](std::int32_t id) {
      return id != special.start && id != special.separator && id != special.mask;
    };
    std::vector<protocol::Answer> answers;
    for (const auto& input : inputs_) {
      const auto& [ids, cut_tokens] = input.encoding;
      answers.push_back({.token_ids = ids,
                         .output = outputs_[answers.size()],
                         .cut_tokens = static_cast<int>(cut_tokens),
                         .text_tokens = static_cast<int>(std::ranges::count_if(ids, from_text)),
                         .unknown_tokens = static_cast<int>(std::ranges::count(ids, special.unknown))});
      if (!input.note.empty()) answers.back().note = input.note;
    }
    return answers;
  }

 private:
  void read_checkpoint(const fs::path& path) {
    const auto& spec = blueprint_->spec;
    Weights weights(path, spec);
    encoder_.emplace(weights, spec);
    task_ = make_task(*blueprint_, weights);
    max_length_ = blueprint_->max_length();
    exact_.emplace(*blueprint_, *task_);
    weights.check_all_taken(spec, blueprint_->config.path());
    info_ = {.task = blueprint_->task,
             .architecture = std::string(spec.prefix),
             .precision = "fp32",
             .parameters = weights.parameters()};
  }

  c10::InferenceMode no_gradients_;
  std::optional<Blueprint> blueprint_;
  std::optional<Encoder> encoder_;
  std::unique_ptr<Task> task_;
  std::size_t max_length_ = 0;
  std::optional<ExactLength> exact_;
  protocol::ModelInfo info_;

  std::vector<Framed> inputs_;
  TokenBatch tokens_;
  at::Tensor result_;
  std::vector<protocol::Output> outputs_;
};

}  // namespace

protocol::EngineInfo engine_info() { return {"libtorch", {{"libtorch", TORCH_VERSION}, {"compiler", __VERSION__}}}; }

std::unique_ptr<worker::Model> load(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
  std::unique_ptr<worker::Model> model;
  translating_errors([&] { model = std::make_unique<EncoderModel>(request, time_stage); });
  return model;
}

}  // namespace wisdom::libtorch
