#pragma once

#include "target.hpp"
#include "wisdom/inputs/workload.hpp"
#include "wisdom/runner/prefixes.hpp"

namespace wisdom::capacity {

/// One server, to which our client keeps many requests in flight. The queue is the server's own.
class LoadedServer : public Target {
 public:
  LoadedServer(record::CapacityCase& capacity_case, const inputs::Workload& workload, runner::Limits limits);

  [[nodiscard]] bool start(const protocol::ModelPaths& paths) override;
  [[nodiscard]] Served serve(const Traffic& traffic) override;
  void quit() override;

 private:
  [[nodiscard]] protocol::TrafficRequest request_for(const Traffic& traffic);
  [[nodiscard]] Ending attempt(const std::function<void()>& work);

  record::CapacityCase& case_;
  const inputs::Workload& workload_;
  runner::Limits limits_;
  runner::Prefixes prefixes_;
  protocol::ModelPaths paths_;
  std::optional<runner::Session> session_;
  bool may_be_busy_ = false;  ///< With requests that we gave up.
};

}  // namespace wisdom::capacity
