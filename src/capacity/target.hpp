#pragma once

#include "wisdom/capacity/search.hpp"
#include "wisdom/runner/session.hpp"

namespace wisdom::capacity {

/// What is put under load, on the real clock. What befalls it goes into its split.
class Target {
 public:
  virtual ~Target() = default;

  /// False unless it is ready and warm.
  [[nodiscard]] virtual bool start(const protocol::ModelPaths& paths) = 0;
  [[nodiscard]] virtual Served serve(const Traffic& traffic) = 0;
  virtual void quit() = 0;
};

/// Runs `work`, and gives what it threw.
[[nodiscard]] std::optional<runner::WorkerLost> loss_in(const std::function<void()>& work);

/// Ends the session, if there is one, for its log.
[[nodiscard]] record::Failure failure_of(const runner::WorkerLost& lost, runner::Session* session);

/// Whether we ended it, which says nothing about the worker.
[[nodiscard]] bool is_our_doing(const runner::WorkerLost& lost, const runner::Limits& limits);

}  // namespace wisdom::capacity
