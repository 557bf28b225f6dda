#include <algorithm>

#include <fmt/format.h>

#include "graph_models.hpp"
#include "graph_network.hpp"
#include "wisdom/engines/tasks/pipeline.hpp"

namespace wisdom::engines {
namespace {

/// A graph between our tokenizer and a task.
class TextModel final : public worker::Model {
 public:
  TextModel(const protocol::LoadRequest& request, const worker::TimeStage& time_stage, const OpenGraph& open) {
    time_stage(protocol::Stage::config, [&] {
      setup_.emplace(request, ConfigFile::if_present(fs::path(*request.paths.config_folder) / "config.json"));
      require_pipeline_task(*setup_, *request.paths.weights, "a graph");
      info_.task = setup_->task;
    });
    time_stage(protocol::Stage::tokenizer, [&] { setup_->read_tokenizer(); });
    graph_ = open();
    if (const auto length = network_.emplace(*setup_, *graph_).fixed_length(); length > 0) {
      setup_->positions = std::min(setup_->positions, length);
      info_.notes.push_back(fmt::format("The graph takes exactly {} tokens, so each input is padded to that.", length));
    }
    time_stage(protocol::Stage::prepare, [&] { pipeline_.emplace(*setup_, *network_).prepare(info_); });
  }

  protocol::ModelInfo info() const override {
    auto info = info_;
    graph_->describe(info);
    return info;
  }

  void stage(const protocol::Batch& batch) override { pipeline_->stage(batch); }
  void tokenize(const protocol::Batch& batch) override { pipeline_->tokenize(batch); }
  void forward() override { network_->forward(); }
  void decode() override { pipeline_->decode(); }
  std::vector<protocol::Answer> answers() const override { return pipeline_->answers(); }

 private:
  std::optional<TextSetup> setup_;
  std::unique_ptr<Graph> graph_;
  std::optional<GraphNetwork> network_;
  std::optional<Pipeline> pipeline_;
  protocol::ModelInfo info_;
};

}  // namespace

std::unique_ptr<worker::Model> make_text_model(const protocol::LoadRequest& request,
                                               const worker::TimeStage& time_stage, const OpenGraph& open) {
  return std::make_unique<TextModel>(request, time_stage, open);
}

}  // namespace wisdom::engines
