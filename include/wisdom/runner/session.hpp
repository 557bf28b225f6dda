#pragma once

#include <functional>
#include <string>

#include "wisdom/runner/clock_check.hpp"
#include "wisdom/runner/connection.hpp"

namespace wisdom::runner {

/// What a worker sends while it infers. It is filled as messages arrive, so it survives the worker's death.
struct Inferred {
  protocol::Samples samples;
  std::vector<protocol::Answer> answers;
  std::size_t most_vectors = record::kMostVectors;  ///< Later answers lose theirs.
};

/// What came of a `TrafficRequest`.
struct Delivered {
  std::vector<protocol::Outcome> outcomes;
  std::optional<double> client_share;
};

/// Our side of docs/worker-protocol.md, with one worker. Each request throws `WorkerLost` or `Interrupted`.
class Session {
 public:
  using Handler = std::function<void(const std::string& type, const Json& message)>;

  Session(const system::Command& command, const Limits& limits) : connection_(command, limits) {}

  /// From now on `listener` hears each message too.
  void listen(Handler listener) { listener_ = std::move(listener); }

  protocol::EngineInfo greet();
  protocol::ModelInfo load(const protocol::LoadRequest& request);
  /// Times `first_inference`.
  void infer_first(const protocol::Batch& batch);
  /// `request_type` may be "profile" too.
  void infer(const protocol::InferRequest& request, Inferred& inferred, std::string_view request_type = "infer");
  /// For a server's client. `delivered` is filled even if the server is lost.
  void send_traffic(const protocol::TrafficRequest& traffic, Delivered& delivered);
  /// Empty if the worker cannot tell. Asking may cost it time and memory.
  [[nodiscard]] std::optional<record::Imported> imported();
  void quit();

  /// As the worker last told them. A server's client learns more with each request.
  [[nodiscard]] const protocol::EngineInfo& engine() const { return engine_; }
  [[nodiscard]] const protocol::ModelInfo& model() const { return model_; }
  /// Whether the model runs in the processes that we started. A server may run in a container, or was already running.
  [[nodiscard]] bool runs_model() const { return runs_model_; }

  [[nodiscard]] Connection& connection() { return connection_; }
  /// What the worker is doing, as a failure names it.
  [[nodiscard]] const std::string& stage() const { return stage_; }
  [[nodiscard]] bool has_loaded() const { return loaded_; }
  [[nodiscard]] const protocol::StageTimes& stages() const { return stages_; }
  [[nodiscard]] const record::Steps<Duration>& steps() const { return steps_; }
  [[nodiscard]] std::optional<std::uint64_t> peak_device_bytes() const { return peak_device_bytes_; }
  [[nodiscard]] const ClockCheck& clock_check() const { return clock_check_; }
  /// Of the load, what the worker put in no stage.
  [[nodiscard]] Duration unstaged() const { return unstaged_; }

 private:
  /// Hands messages to `handle` until the one that ends the request, which it hands over as well.
  void request(std::string_view type, Json body, const Handler& handle);
  /// Throws unless its hello had the capability. `instead` is what it might time.
  void require(std::string_view capability, std::string_view instead) const;
  void keep_step(const Json& message, Duration longest);
  void hear(const std::string& type, const Json& message);
  [[nodiscard]] std::string receive();
  [[nodiscard]] std::optional<Duration> server_cpu_time() const;

  Connection connection_;
  int last_id_ = 0;
  bool loaded_ = false;
  std::vector<std::string> capabilities_;
  protocol::EngineInfo engine_;
  protocol::ModelInfo model_;
  bool is_client_ = false;
  bool runs_model_ = true;
  std::optional<int> server_port_;  ///< Of a server that the worker started.
  std::string waiting_for_;         ///< What a client last said that its server does.
  std::string stage_ = "startup";
  protocol::StageTimes stages_;
  record::Steps<Duration> steps_;
  std::optional<std::uint64_t> peak_device_bytes_;
  Duration unstaged_{};
  ClockCheck clock_check_;
  Handler listener_;
};

}  // namespace wisdom::runner
