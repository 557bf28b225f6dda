#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/engines/tasks/preprocessor.hpp"
#include "wisdom/engines/tasks/task.hpp"

namespace wisdom::engines {

/// Throws `Fault::unsupported` unless a pipeline has the setup's task. `network` is "an encoder", say.
void require_pipeline_task(const TextSetup& setup, const fs::path& file, std::string_view network);

/// A tokenizer and a task around a network: the steps of `worker::Model` before and after `forward`.
class Pipeline {
 public:
  /// Makes the setup's task, which adds its head to the network. Both outlive the pipeline.
  Pipeline(const TextSetup& setup, Network& network);

  void prepare(protocol::ModelInfo& info);

  void stage(const protocol::Batch& batch);
  void tokenize(const protocol::Batch& batch);
  void decode();
  [[nodiscard]] std::vector<protocol::Answer> answers() const;

 private:
  Network& network_;
  const TextSetup& setup_;
  bool one_segment_;
  std::unique_ptr<Task> task_;
  Preprocessor preprocessor_;

  std::vector<std::optional<std::string>> references_;
  std::vector<TokenizedInput> inputs_;
  std::vector<protocol::Prediction> predictions_;
};

}  // namespace wisdom::engines
