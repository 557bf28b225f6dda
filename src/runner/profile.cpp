#include <algorithm>
#include <cmath>
#include <system_error>

#include <fmt/format.h>

#include "profile_log.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/hub/messages.hpp"
#include "wisdom/metrics/metric.hpp"
#include "wisdom/metrics/samples.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::runner {
namespace {

using protocol::Stage;

constexpr double kProfiledNs = 1e9;
constexpr std::size_t kMostBatches = 16;

struct Calls {
  protocol::InferRequest request;
  Duration unprofiled{};
};

/// Batches from all over the inputs, and as many passes as fill the time.
Calls choose_calls(const record::Case& result, const std::vector<protocol::Batch>& batches, std::size_t most_calls) {
  const auto latency = [&](std::size_t batch) {
    return stats::median(metrics::latencies(result.sentences[batch * static_cast<std::size_t>(result.settings.batch)]));
  };
  const auto fitting = [](double ns, std::size_t most) {
    return static_cast<std::size_t>(std::clamp(kProfiledNs / ns, 1.0, static_cast<double>(most)));
  };
  const auto count = fitting(stats::median(metrics::kLatency.values(result)), std::min(batches.size(), kMostBatches));
  Calls calls;
  double pass_ns = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const auto batch = (2 * at + 1) * batches.size() / (2 * count);
    calls.request.batches.push_back(batches[batch]);
    pass_ns += latency(batch);
  }
  calls.request.passes = static_cast<int>(fitting(pass_ns, most_calls / count));
  calls.unprofiled = Duration(std::llround(pass_ns * calls.request.passes));
  return calls;
}

system::Command profiled_command(const Settings& settings) {
  auto command = backends::worker_command(settings);
  command.environment[protocol::kProfileVariable] = "1";
  // Or an operator's time would be that of launching its kernels.
  if (settings.device == "cuda") command.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  return command;
}

class Profiling {
 public:
  Profiling(const record::Case& result, const Observer& observer) : result_(result), observer_(observer) {}

  void run(const inputs::Workload& workload, const PageCacheState& cache, std::size_t most_calls) {
    const auto& settings = result_.settings;
    const auto batches = inputs::make_batches(workload.inputs, static_cast<std::size_t>(settings.batch));
    const auto request = load_request(settings, backends::resolve(settings, hub::Network::none).paths, workload);
    record::Process unrecorded;
    cache.ready(unrecorded);
    auto& session = session_.emplace(profiled_command(settings),
                                     Limits{.timeout = settings.timeout,
                                            .memory_bytes = parse_bytes(settings.memory_limit.value_or("")),
                                            .log = observer_.log});
    session.listen([this](const std::string& type, const Json& message) { log_.hear(type, message, pid()); });
    session.greet();
    log_.end(Stage::startup, session.stages().at(Stage::startup), pid());
    const auto model = session.load(request);
    log_.begin(pid());
    session.infer_first(batches.front());
    log_.end(Stage::first_inference, session.stages().at(Stage::first_inference), pid());
    if (log_.worker_profiles()) {
      profile_calls(choose_calls(result_, batches, most_calls), model);
    } else {
      profile_.notes.emplace_back("This worker has no profiler, so only its stages can be seen, and from outside.");
    }
    session.quit();
  }

  void fail(std::string_view why) {
    profile_.failure = fmt::format("in {}: {}", session_ ? session_->stage() : "startup", hub::with_model_names(why));
  }

  record::Profile finish() {
    if (!session_) return profile_;
    std::ignore = session_->connection().end_and_take_log();
    for (const auto& [stage, time] : session_->stages()) {
      const std::string name(name_of(stage));
      profile_.stages[name] = log_.phase(name, time);
    }
    profile_.notes.insert(profile_.notes.end(), log_.notes().begin(), log_.notes().end());
    if (observer_.trace && !profile_.stages.empty()) {
      observer_.trace(log_.take_trace(result_.id, session_->connection().process().spawned()));
    }
    return profile_;
  }

 private:
  [[nodiscard]] int pid() { return session_->connection().speaker(); }

  void profile_calls(const Calls& calls, const protocol::ModelInfo& model) {
    Inferred discarded;
    const int warm_up_passes = std::clamp(model.warm_up_passes.value_or(1), std::min(calls.request.passes, 3),
                                          protocol::kMostAskedWarmUpPasses);
    session_->infer({.batches = calls.request.batches, .passes = warm_up_passes}, discarded);
    Inferred profiled;
    session_->infer(calls.request, profiled, "profile");
    auto& inference = profile_.inference.emplace(log_.inference(profiled.samples));
    if (result_.settings.idle) {
      profile_.notes.emplace_back("The profiled calls follow each other at once, whatever --idle says.");
    } else {
      inference.unprofiled = calls.unprofiled;
    }
    if (result_.settings.device == "cuda") {
      profile_.notes.emplace_back("Each kernel was waited for, so that its time counts in its operator.");
    }
  }

  const record::Case& result_;
  const Observer& observer_;
  record::Profile profile_;
  ProfileLog log_;
  std::optional<Session> session_;
};

}  // namespace

record::Profile profile_case(const record::Case& result, const Measurement& measurement, const Observer& observer,
                             std::size_t most_calls) {
  // A suspension would count in whatever was running.
  for (;;) {
    const int resumed = times_resumed();
    Profiling profiling(result, observer);
    try {
      throw_if_interrupted();
      const auto inside = measurement.enter();
      profiling.run(measurement.workload(), measurement.cache(), most_calls);
    } catch (const Interrupted&) {
      profiling.fail("interrupted");
    } catch (const WorkerLost& lost) {
      profiling.fail(lost.what());
    } catch (const Error& error) {
      profiling.fail(error.what());
    } catch (const std::system_error& error) {
      profiling.fail(error.what());
    }
    if (resumed == times_resumed()) return profiling.finish();
  }
}

}  // namespace wisdom::runner
