#include "encoder_network.hpp"
#include "wisdom/engines/libtorch/native_model.hpp"
#include "wisdom/engines/tasks/pipeline.hpp"

namespace wisdom::libtorch {
namespace {

/// An encoder with a task's head.
class EncoderModel final : public NativeModel {
 public:
  EncoderModel(const protocol::LoadRequest& request, const ConfigFile& config, const worker::TimeStage& time_stage)
      : NativeModel(request.settings) {
    time_stage(protocol::Stage::config, [&] {
      spec_ = read_encoder_spec(config);
      engines::require_pipeline_task(setup_.emplace(request, config), config.path(), "an encoder");
      facts = {.task = setup_->task, .architecture = config.get<std::string>("model_type", "bert")};
    });
    time_stage(protocol::Stage::tokenizer, [&] {
      setup_->read_tokenizer();
      setup_->check_vocabulary(spec_.vocabulary);
    });
    load_weights(
        &config, time_stage, [&] { return build(*request.paths.weights); },
        [&](Weights& weights) {
          pipeline_->prepare(facts);
          network_->prepare(weights, facts);
        });
  }

  void stage(const protocol::Batch& batch) override { pipeline_->stage(batch); }
  void tokenize(const protocol::Batch& batch) override { pipeline_->tokenize(batch); }
  void decode() override { pipeline_->decode(); }
  std::vector<protocol::Answer> answers() const override { return pipeline_->answers(); }

 private:
  Weights build(const fs::path& path) {
    auto file = checkpoint::open_checkpoint(path);
    auto names = name_weights(file, spec_);
    network_.emplace(Weights(std::move(file), compute, std::move(names)), spec_, setup_->config);
    pipeline_.emplace(*setup_, *network_);
    return network_->release_weights();
  }

  void run() override { network_->forward(); }

  EncoderSpec spec_;
  std::optional<engines::TextSetup> setup_;
  std::optional<EncoderNetwork> network_;
  std::optional<engines::Pipeline> pipeline_;
};

}  // namespace

std::unique_ptr<worker::Model> load_encoder(const protocol::LoadRequest& request, const ConfigFile& config,
                                            const worker::TimeStage& time_stage) {
  return std::make_unique<EncoderModel>(request, config, time_stage);
}

}  // namespace wisdom::libtorch
