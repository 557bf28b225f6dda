#pragma once

#include "prompts.hpp"
#include "reading.hpp"

namespace wisdom::server {

[[nodiscard]] protocol::EngineInfo client_engine();

/// A model behind HTTP. It sends the front end its stages, samples and answers as they come.
class ServedModel {
 public:
  /// Returns once the server is ready.
  explicit ServedModel(protocol::LoadRequest request);

  void infer(const protocol::InferRequest& request);

  [[nodiscard]] HttpRequest request_for(protocol::Batch batch);
  /// Throws `Trouble` unless it is a whole, right answer to the batch.
  [[nodiscard]] Reading read(const Exchange& exchange, const protocol::Batch& batch);

  [[nodiscard]] Server& server() { return server_; }
  [[nodiscard]] const protocol::ModelInfo& info() const { return info_; }
  [[nodiscard]] const protocol::EngineInfo& engine() const { return engine_; }

 private:
  /// Returns how long it took, with every attempt before.
  [[nodiscard]] std::pair<Reading, Duration> first_answer(const protocol::Batch& batch);
  void describe();
  void find_version();

  protocol::LoadRequest request_;
  std::unique_ptr<text::Tokenizer> tokenizer_;  ///< Read before the server starts.
  Server server_;
  std::optional<Api> api_;
  std::optional<Prompts> prompts_;
  protocol::ModelInfo info_;
  protocol::EngineInfo engine_ = client_engine();
  bool has_answered_ = false;
  bool may_be_cached_ = false;  ///< The other side of a comparison may have just sent the same prompts.
};

}  // namespace wisdom::server
