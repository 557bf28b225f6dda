#include "loaded_server.hpp"

#include "wisdom/backends/worker_command.hpp"
#include "wisdom/metrics/capacity_summary.hpp"
#include "wisdom/runner/measurement.hpp"

namespace wisdom::capacity {
namespace {

using runner::Prefixes;

/// A request that takes longer is given up, and counts as missed.
Duration patience_for(const record::CapacityCase& capacity_case) {
  constexpr int kTimesAlone = 20;
  Duration patience = std::max<Duration>(std::chrono::seconds(5), 2 * metrics::longest_limit(capacity_case.capacity));
  for (const auto& sentence : capacity_case.result.sentences)
    patience = std::max(patience, kTimesAlone * std::ranges::max(sentence.samples.front()));
  return patience;
}

/// A call with neither answer nor error is how a record says that the trial's server was lost.
void mark_loss(std::vector<record::Call>& calls, const Traffic& traffic) {
  if (calls.size() < traffic.due.size()) {
    calls.push_back({.planned = traffic.due[calls.size()], .sent = traffic.due[calls.size()]});
  } else if (!calls.empty()) {
    calls.back().error.reset();
  }
}

}  // namespace

LoadedServer::LoadedServer(record::CapacityCase& capacity_case, const inputs::Workload& workload, runner::Limits limits)
    : case_(capacity_case), workload_(workload), limits_(std::move(limits)), prefixes_(capacity_case.result.settings) {}

bool LoadedServer::start(const protocol::ModelPaths& paths) {
  paths_ = paths;
  return attempt([&] {
           const auto& settings = case_.result.settings;
           auto& session = session_.emplace(backends::worker_command(settings), limits_);
           session.greet();
           session.load(runner::load_request(settings, paths, workload_));
           protocol::Batch first{workload_.inputs.front()};
           if (case_.result.prompt_seed) first.front().prefix = prefixes_.next(Prefixes::Use::first_answer);
           session.infer_first(first);
           for (auto& ready = case_.capacity.replicas.front().ready; const auto& [stage, time] : session.stages())
             ready = ready.value_or(Duration()) + time;
         }) == Ending::whole;
}

protocol::TrafficRequest LoadedServer::request_for(const Traffic& traffic) {
  protocol::TrafficRequest request{.due = traffic.due,
                                   .most_in_flight = traffic.workers,
                                   .closing = std::min(traffic.closing, kLongestDuration),
                                   .patience = patience_for(case_)};
  std::map<std::size_t, std::size_t> places;  // A file may have far more inputs than a message can hold.
  for (const auto input : traffic.inputs) {
    const auto [place, is_new] = places.emplace(input, places.size());
    if (is_new) request.inputs.push_back(workload_.inputs[input]);
    request.order.push_back(place->second);
    if (case_.result.prompt_seed) request.prefixes.push_back(prefixes_.next(Prefixes::Use::timed));
  }
  return request;
}

Served LoadedServer::serve(const Traffic& traffic) {
  runner::Delivered delivered;
  Served served{.ending = attempt([&] {
                  // It ends once the server has worked off what is left of the last traffic.
                  if (runner::Delivered discarded; may_be_busy_) {
                    auto behind = request_for({.due = {Duration()}, .inputs = {0}});
                    behind.patience *= 4;
                    session_->send_traffic(behind, discarded);
                  }
                  session_->send_traffic(request_for(traffic), delivered);
                  keep_description(case_.result, *session_, paths_);
                })};
  served.client_share = delivered.client_share;
  for (auto& [planned, sent, answered, reply, error] : delivered.outcomes)
    served.calls.push_back({.planned = planned, .sent = sent, .answered = answered, .reply = reply, .error = error});
  may_be_busy_ = std::ranges::any_of(served.calls, [](const record::Call& call) { return call.error.has_value(); });
  if (served.ending == Ending::worker_lost) mark_loss(served.calls, traffic);
  if (served.ending != Ending::whole || !session_->runs_model()) return served;
  if (const auto memory = system::memory_shares(session_->connection().measured_tree())) {
    case_.capacity.replicas.front().pss_bytes = memory->pss_bytes;
    case_.capacity.replicas.front().private_bytes = memory->private_bytes;
  }
  return served;
}

Ending LoadedServer::attempt(const std::function<void()>& work) {
  const auto lost = loss_in(work);
  if (!lost) return Ending::whole;
  case_.result.status = lost->status;
  case_.result.failure = failure_of(*lost, session_ ? &*session_ : nullptr);
  session_.reset();
  const bool ours = is_our_doing(*lost, limits_);
  case_.capacity.replicas.front().lost = !ours;
  return ours ? Ending::cut_short : Ending::worker_lost;
}

void LoadedServer::quit() {
  if (session_) std::ignore = attempt([&] { session_->quit(); });
  session_.reset();
}

}  // namespace wisdom::capacity
