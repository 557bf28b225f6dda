#include "target.hpp"

namespace wisdom::capacity {

std::optional<runner::WorkerLost> loss_in(const std::function<void()>& work) {
  using record::Status;
  try {
    work();
    return std::nullopt;
  } catch (const Interrupted&) {
    return runner::WorkerLost(Status::interrupted, "interrupted; what was measured until then is kept");
  } catch (const runner::WorkerLost& lost) {
    return lost;
  } catch (const std::bad_alloc&) {
    return runner::WorkerLost(Status::out_of_memory, "wisdom-bench itself ran out of memory");
  } catch (const std::exception& error) {
    return runner::WorkerLost(Status::failed, error.what());
  }
}

record::Failure failure_of(const runner::WorkerLost& lost, runner::Session* session) {
  record::Failure failure{
      .stage = "startup", .message = lost.what(), .signal = lost.signal, .exit_code = lost.exit_code};
  if (session == nullptr) return failure;
  failure.stage = session->stage();
  if (auto log = session->connection().end_and_take_log(); !log.empty()) failure.log = std::move(log);
  return failure;
}

bool is_our_doing(const runner::WorkerLost& lost, const runner::Limits& limits) {
  return lost.status == record::Status::interrupted || (lost.status == record::Status::timeout && limits.timeout);
}

}  // namespace wisdom::capacity
