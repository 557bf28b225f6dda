#include "native_model.hpp"
#include "pipeline_network.hpp"
#include "wisdom/engines/tasks/pipeline.hpp"

namespace wisdom::libtorch {
namespace {

/// A transformer that reads each input once, with a task's head.
class PipelineModel final : public NativeModel {
 public:
  PipelineModel(Described described, const worker::TimeStage& time_stage)
      : NativeModel(described.setup.request.settings),
        family_(std::move(described.family)),
        setup_(std::move(described.setup)) {
    facts = {.task = setup_.task, .architecture = architecture_in(setup_.config)};
    time_stage(protocol::Stage::tokenizer, [&] {
      setup_.read_tokenizer();
      setup_.check_vocabulary(family_->vocabulary);
    });
    load_weights(
        &setup_.config, time_stage, [&] { return build(); },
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
  Weights build() {
    network_.emplace(open_weights(*family_, setup_), *family_);
    pipeline_.emplace(setup_, *network_);
    auto weights = network_->release_weights();
    check_all_taken(weights, *family_, setup_);
    return weights;
  }

  void run() override { network_->forward(); }

  std::unique_ptr<Family> family_;
  engines::TextSetup setup_;
  std::optional<PipelineNetwork> network_;
  std::optional<engines::Pipeline> pipeline_;
};

}  // namespace

std::unique_ptr<worker::Model> load_pipeline(Described described, const worker::TimeStage& time_stage) {
  return std::make_unique<PipelineModel>(std::move(described), time_stage);
}

}  // namespace wisdom::libtorch
