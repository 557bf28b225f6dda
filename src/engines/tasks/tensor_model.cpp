#include <algorithm>
#include <functional>
#include <numeric>

#include <fmt/format.h>

#include "elements.hpp"
#include "feeding.hpp"
#include "graph_models.hpp"

namespace wisdom::engines {
namespace {

/// Enough to tell whether two runtimes agree, where a whole feature map would swell the record.
constexpr std::size_t kMostValuesOfOutput = 4096;

class TensorModel final : public worker::Model {
 public:
  TensorModel(Settings settings, std::unique_ptr<Graph> graph)
      : settings_(std::move(settings)), graph_(std::move(graph)) {}

  protocol::ModelInfo info() const override {
    protocol::ModelInfo info{.task = std::string(protocol::kTensorTask)};
    graph_->describe(info);
    return info;
  }

  worker::Parts parts() const override { return worker::Parts::forward; }

  void stage(const protocol::Batch& batch) override {
    if (!ports_) ports_ = graph_->inputs();
    batch_size_ = batch.size();
    tensors_ = feed(*ports_, batch, settings_);
    graph_->bind(tensors_);
  }

  void forward() override { graph_->run(); }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Vector> vectors(batch_size_);
    for (const auto& [dtype, shape, data, name] : graph_->results()) {
      if (batch_size_ > 1 && (shape.empty() || static_cast<std::size_t>(shape.front()) % batch_size_ != 0)) continue;
      const auto share =
          static_cast<std::size_t>(std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>())) /
          batch_size_;
      for (std::size_t input = 0; input < batch_size_; ++input) {
        append_elements(dtype, data, input * share, std::min(share, kMostValuesOfOutput), vectors[input].values);
      }
    }
    std::vector<protocol::Answer> answers;
    answers.reserve(batch_size_);
    for (auto& vector : vectors) answers.push_back({.output = std::move(vector), .note = fed()});
    return answers;
  }

 private:
  /// The shapes come from three places, so the record says which the graph got.
  std::string fed() const {
    std::string text = "The graph got";
    for (std::size_t at = 0; const auto& tensor : tensors_) {
      text += fmt::format("{} {} as {} {}", at == 0 ? "" : ",", (*ports_)[at].name, name_of(tensor.dtype),
                          protocol::shape_text(tensor.shape));
      ++at;
    }
    return tensors_.empty() ? text + " no input" : text;
  }

  Settings settings_;
  std::unique_ptr<Graph> graph_;
  std::optional<std::vector<Port>> ports_;  ///< Read outside the stages, since a program that has inputs never asks.
  std::vector<protocol::Tensor> tensors_;
  std::size_t batch_size_ = 0;
};

}  // namespace

std::unique_ptr<worker::Model> make_tensor_model(const Settings& settings, std::unique_ptr<Graph> graph) {
  return std::make_unique<TensorModel>(settings, std::move(graph));
}

}  // namespace wisdom::engines
