#pragma once

#include <functional>
#include <string>

#include "wisdom/runner/connection.hpp"

namespace wisdom::runner {

/// What a worker sends while it infers. It is filled as messages arrive, so it survives the worker's death.
struct Inferred {
  protocol::Samples samples;
  std::vector<protocol::Answer> answers;
};

/// Our side of docs/worker-protocol.md, with one worker. Each request throws `WorkerLost` or `Interrupted`.
class Session {
 public:
  Session(const Command& command, const Limits& limits) : connection_(command, limits) {}

  protocol::EngineInfo greet();
  protocol::ModelInfo load(const protocol::LoadRequest& request);
  /// Times `first_inference`.
  void infer_first(const protocol::Batch& batch);
  void infer(const protocol::InferRequest& request, Inferred& inferred);
  void quit();

  [[nodiscard]] Connection& connection() { return connection_; }
  /// What the worker is doing, as a failure names it.
  [[nodiscard]] const std::string& stage() const { return stage_; }
  [[nodiscard]] const protocol::StageTimes& stages() const { return stages_; }
  /// Of the load, what the worker put in no stage.
  [[nodiscard]] Duration unstaged() const { return unstaged_; }

 private:
  using Handler = std::function<void(const std::string& type, const Json& message)>;

  /// Hands messages to `handle` until the one that ends the request, which it hands over as well.
  void request(std::string_view type, Json body, const Handler& handle);

  Connection connection_;
  int last_id_ = 0;
  bool takes_pairs_ = false;
  std::string stage_ = "startup";
  protocol::StageTimes stages_;
  Duration unstaged_{};
};

}  // namespace wisdom::runner
