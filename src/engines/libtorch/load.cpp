#include "wisdom/engines/libtorch/load.hpp"

#include <algorithm>

#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#include <fmt/format.h>
#include <torch/version.h>

#include "torchscript.hpp"
#include "wisdom/engines/common/tokenizing.hpp"
#include "wisdom/engines/libtorch/task.hpp"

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
  if (settings.precision != "fp32") {
    throw Error(Fault::unsupported, fmt::format("the native engine cannot compute in {}", settings.precision),
                "it implements fp32 alone", "Leave out --precision, or use --backend transformers.");
  }
  ConfigFile config(fs::path(*request.paths.config_folder) / "config.json");
  auto spec = read_encoder_spec(config);
  return {{request, std::move(config)}, std::move(spec)};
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
      blueprint_->read_tokenizer();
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
      const auto& framed = inputs_.emplace_back((*framer_)(input));
      tokens_.add(framed.encoding.ids, framed.encoding.first_segment);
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
    std::vector<protocol::Answer> answers;
    answers.reserve(inputs_.size());
    for (const auto& input : inputs_) answers.push_back(framer_->answer(input, outputs_[answers.size()]));
    return answers;
  }

 private:
  void read_checkpoint(const fs::path& path) {
    const auto& spec = blueprint_->spec;
    Weights weights(path, spec);
    encoder_.emplace(weights, spec);
    task_ = make_task(*blueprint_, weights);
    framer_.emplace(*blueprint_->tokenizer, blueprint_->max_length(),
                    [this](std::string_view text, std::size_t most) { return task_->frame(text, most); });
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
  std::optional<engines::Framer> framer_;
  protocol::ModelInfo info_;

  std::vector<Framed> inputs_;
  TokenBatch tokens_;
  at::Tensor result_;
  std::vector<protocol::Output> outputs_;
};

}  // namespace

protocol::EngineInfo engine_info() { return {"libtorch", {{"libtorch", TORCH_VERSION}, {"compiler", __VERSION__}}}; }

std::unique_ptr<worker::Model> load(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
  engines::require_cpu(request.settings);
  if (request.settings.task == "tokenize") return engines::load_tokenizing(request, time_stage);
  if (request.paths.graph_format) {
    return engines::load_graph(request, time_stage, [&] { return open_torchscript(request, time_stage); });
  }
  std::unique_ptr<worker::Model> model;
  translating_errors([&] { model = std::make_unique<EncoderModel>(request, time_stage); });
  return model;
}

}  // namespace wisdom::libtorch
