#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/scratch.hpp"
#include "wisdom/worker/engine.hpp"

namespace wisdom::libtorch {

/// A file of tests/fixtures/models/expected, without its extension.
[[nodiscard]] Json read_expected(const std::string& name);

/// A copy of a fixture's folder, to be changed and then loaded.
class StagedModel {
 public:
  explicit StagedModel(const std::string& fixture);

  /// Merges into a JSON file, which may be absent. Null removes the file.
  StagedModel& patch(const std::string& file, const Json& changes);
  /// A file of tests/fixtures/models/checkpoints.
  StagedModel& use_weights(const std::string& file);
  StagedModel& use_candidates(std::vector<std::string> candidates);

  [[nodiscard]] std::unique_ptr<worker::Model> load() const;
  /// The message with which loading fails.
  [[nodiscard]] std::string refusal(Fault fault) const;

  test::Scratch folder;
  protocol::LoadRequest request;
};

[[nodiscard]] std::vector<protocol::Answer> infer_batch(worker::Model& model, const protocol::Batch& batch);
[[nodiscard]] std::vector<protocol::Answer> infer(worker::Model& model, const std::vector<std::string>& texts);

}  // namespace wisdom::libtorch
