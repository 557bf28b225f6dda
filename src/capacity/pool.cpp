#include "pool.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <thread>

#include <fmt/format.h>
#include <sys/prctl.h>

#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/metrics/capacity_summary.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::capacity {
namespace {

using namespace std::chrono_literals;
using record::Status;
using runner::WorkerLost;

constexpr std::size_t kMostWarmUpInputs = 32;

/// After how long a call counts as hung. Workers that share cores can be many times slower than one alone.
Duration call_timeout_for(const record::CapacityCase& capacity_case) {
  Duration slowest{};
  for (const auto& sentence : capacity_case.result.sentences)
    slowest = std::max(slowest, std::ranges::max(sentence.samples.front()));
  const auto workers = std::ssize(capacity_case.capacity.replicas);
  return std::max<Duration>(
      {30s, 100 * workers * std::min<Duration>(slowest, 1h), 2 * metrics::longest_limit(capacity_case.capacity)});
}

/// Of the one call of a model that generates. A batch has as many steps as its longest answer has tokens.
std::optional<protocol::Reply> reply_of(const protocol::Samples& samples) {
  if (samples.steps.empty()) return std::nullopt;
  protocol::Reply reply{.first_token = samples.generation.at("first_token").front(), .tokens = samples.steps.front()};
  if (*reply.tokens > 1)
    reply.later_token = (samples.generation.at("last_token").front() - *reply.first_token) / (*reply.tokens - 1);
  return reply;
}

}  // namespace

Pool::Pool(record::CapacityCase& capacity_case, const inputs::Workload& workload, runner::Limits limits)
    : case_(capacity_case),
      workload_(workload),
      limits_(std::move(limits)),
      call_timeout_(call_timeout_for(capacity_case)) {}

bool Pool::start(const protocol::ModelPaths& paths) {
  const auto& settings = case_.result.settings;
  auto& replicas = case_.capacity.replicas;
  auto request = runner::load_request(settings, paths, workload_);
  request.replicas = static_cast<int>(replicas.size());
  const auto command = backends::worker_command(settings);
  const auto begun = Clock::now();
  try {
    while (sessions_.size() < replicas.size()) sessions_.emplace_back(command, limits_);
  } catch (const WorkerLost& lost) {
    fail(lost, std::nullopt);
    return false;
  }
  const auto load = [&](std::size_t worker) {
    auto& session = sessions_[worker];
    session.greet();
    session.load(request);
    session.infer_first({workload_.inputs.front()});
    replicas[worker].ready = Clock::now() - begun;
  };
  // Apart, so that one's warm-up doesn't slow another's load.
  return each(replicas.size(), load) == Ending::whole &&
         each(replicas.size(), [&](std::size_t worker) { warm_up(sessions_[worker]); }) == Ending::whole;
}

void Pool::warm_up(runner::Session& session) const {
  const auto some = std::span(workload_.inputs).first(std::min(workload_.inputs.size(), kMostWarmUpInputs));
  const int passes =
      std::clamp(case_.result.model.info.warm_up_passes.value_or(1), 1, protocol::kMostAskedWarmUpPasses);
  for (const int size : std::set{1, case_.result.settings.batch}) {
    runner::Inferred discarded;
    session.infer({.batches = inputs::make_batches(some, static_cast<std::size_t>(size)), .passes = passes}, discarded);
  }
}

Served Pool::serve(const Traffic& traffic) {
  Queue queue(traffic);
  std::vector<record::Call> calls;
  calls.reserve(traffic.due.size() / traffic.largest_batch);
  std::optional<Clock::time_point> zero;
  const auto ending = each(traffic.workers, [&](std::size_t worker) {
    prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may end 50 µs late.
    std::unique_lock lock(mutex_);
    if (!zero) zero = Clock::now();
    const auto now = [start = *zero] { return Clock::now() - start; };
    for (auto claim = queue.claim(now()); claim;) {
      const auto place = calls.size();
      auto made = calls.emplace_back(record::Call{worker, claim->count, claim->start, claim->start});
      lock.unlock();
      protocol::Batch batch;
      batch.reserve(claim->count);
      for (const auto input : std::span(traffic.inputs).subspan(claim->first, claim->count))
        batch.push_back(workload_.inputs[input]);
      limits_.pause(claim->start - now());
      made.sent = now();
      const auto samples = call(sessions_[worker], std::move(batch));
      made.answered = now();
      made.model = samples.whole.front();
      made.reply = reply_of(samples);
      lock.lock();
      calls[place] = made;
      claim = queue.claim(*made.answered);
    }
  });
  if (ending == Ending::whole && traffic.workers == sessions_.size()) measure_memory();
  return {std::move(calls), ending};
}

protocol::Samples Pool::call(runner::Session& session, protocol::Batch batch) const {
  if (!limits_.timeout) session.connection().time_out_after(call_timeout_);
  protocol::InferRequest request;
  request.batches.push_back(std::move(batch));
  runner::Inferred inferred;
  try {
    session.infer(request, inferred);
  } catch (const WorkerLost& lost) {
    if (lost.status != Status::timeout || limits_.timeout) throw;
    throw WorkerLost(Status::timeout,
                     fmt::format("a worker gave no answer within {}\n  If it is only slow, set --timeout.",
                                 format_duration(call_timeout_)));
  }
  return std::move(inferred.samples);
}

Ending Pool::each(std::size_t count, const std::function<void(std::size_t)>& work) {
  const auto guarded = [&](std::size_t worker) {
    if (const auto lost = loss_in([&] { work(worker); })) fail(*lost, worker);
  };
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t worker = 0; worker < count; ++worker) threads.emplace_back(guarded, worker);
  threads.clear();
  return ending_;
}

void Pool::fail(const WorkerLost& lost, std::optional<std::size_t> worker) {
  auto failure = failure_of(lost, worker ? &sessions_[*worker] : nullptr);
  const bool ours = is_our_doing(lost, limits_);
  const std::scoped_lock lock(mutex_);
  if (worker && !ours) case_.capacity.replicas[*worker].lost = true;
  ending_ = std::max(ending_, ours ? Ending::cut_short : Ending::worker_lost);
  if (case_.result.failure) return;
  case_.result.status = lost.status;
  case_.result.failure = std::move(failure);
}

void Pool::measure_memory() {
  for (std::size_t worker = 0; auto& replica : case_.capacity.replicas) {
    const auto memory = system::memory_shares(sessions_[worker++].connection().process().tree());
    if (!memory) continue;
    replica.pss_bytes = memory->pss_bytes;
    replica.private_bytes = memory->private_bytes;
  }
}

void Pool::quit() {
  if (ending_ == Ending::whole) each(sessions_.size(), [&](std::size_t worker) { sessions_[worker].quit(); });
  sessions_.clear();
}

}  // namespace wisdom::capacity
