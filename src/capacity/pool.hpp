#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "target.hpp"
#include "wisdom/capacity/search.hpp"
#include "wisdom/inputs/workload.hpp"
#include "wisdom/runner/session.hpp"

namespace wisdom::capacity {

/// A split's resident workers, on the real clock. While they work, each has a thread here that sleeps until its next
/// call is due or answered. What befalls them goes into the split: the first failure, and who was lost.
class Pool : public Target {
 public:
  Pool(record::CapacityCase& capacity_case, const inputs::Workload& workload, runner::Limits limits);

  /// Starts all workers at once, and warms them up. False unless all are ready.
  [[nodiscard]] bool start(const protocol::ModelPaths& paths) override;
  [[nodiscard]] Served serve(const Traffic& traffic) override;
  void quit() override;

 private:
  /// Runs `work` for the first `count` workers at once.
  Ending each(std::size_t count, const std::function<void(std::size_t worker)>& work);
  void fail(const runner::WorkerLost& lost, std::optional<std::size_t> worker);
  void warm_up(runner::Session& session) const;
  /// Returns the times that the worker itself gives.
  protocol::Samples call(runner::Session& session, protocol::Batch batch) const;
  void measure_memory();

  record::CapacityCase& case_;
  const inputs::Workload& workload_;
  runner::Limits limits_;
  Duration call_timeout_;
  std::deque<runner::Session> sessions_;
  std::mutex mutex_;  ///< For the queue, the calls and the failure.
  Ending ending_ = Ending::whole;
};

}  // namespace wisdom::capacity
