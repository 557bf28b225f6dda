#include "traffic.hpp"

#include <ctime>

#include <fmt/format.h>

#include "wisdom/worker/channel.hpp"

namespace wisdom::server {
namespace {

using namespace std::chrono_literals;

/// Where each end lets the next request go, a server that refuses at once would otherwise get nothing but those.
constexpr Duration kPauseAfterError = 10ms;
constexpr Duration kSignOfLife = 20s;
constexpr Duration kLongestSleep = 200ms;

class TrafficRun {
 public:
  TrafficRun(ServedModel& model, const protocol::TrafficRequest& request)
      : model_(model), client_(model.server().client()), request_(request), count_(request.due.size()) {
    outcomes_.reserve(count_);
    // Inputs of a given length are made beforehand, since that asks the server.
    std::set<std::size_t> met;
    for (std::size_t number = 0; number < count_; ++number) {
      if (met.insert(request.order[number]).second) std::ignore = model_.request_for(batch_of(number));
    }
  }

  [[nodiscard]] const std::vector<protocol::Outcome>& run() {
    zero_ = Clock::now();
    for (auto told = zero_; outcomes_.size() < count_ || !client_.in_flight().empty();) {
      const auto next = send_those_due();
      for (const auto& exchange : client_.wait(std::min(next, Clock::now() + kLongestSleep))) keep(exchange);
      if (Clock::now() - told < kSignOfLife) continue;
      told = Clock::now();
      model_.server().tell_waiting(counted(client_.in_flight().size(), "request") + " in flight");
    }
    return outcomes_;
  }

 private:
  [[nodiscard]] protocol::Batch batch_of(std::size_t number) const {
    protocol::Batch batch{request_.inputs.at(request_.order.at(number))};
    if (!request_.prefixes.empty()) batch.front().prefix = request_.prefixes.at(number);
    return batch;
  }

  /// Returns when the next is due.
  Clock::time_point send_those_due() {
    while (outcomes_.size() < count_ && client_.in_flight().size() < request_.most_in_flight) {
      const auto number = outcomes_.size();
      const auto due = std::max(request_.due[number], paused_until_);
      if (Clock::now() - zero_ > request_.closing) {
        count_ = number;
        return Clock::now();
      }
      if (Clock::now() < zero_ + due) return zero_ + due;
      auto request = model_.request_for(batch_of(number));
      request.patience = request_.patience;
      client_.send(std::move(request), number);
      outcomes_.push_back({request_.due[number], client_.in_flight().back().sent() - zero_});
    }
    return Clock::time_point::max();
  }

  void keep(const Exchange& exchange) {
    auto& outcome = outcomes_[exchange.number()];
    try {
      outcome.reply = model_.read(exchange, batch_of(exchange.number())).reply;
      outcome.answered = exchange.ended() - zero_;
    } catch (const Trouble& trouble) {
      // The start of a body is kept once.
      const bool is_new = headlines_.insert(trouble.headline).second;
      outcome.error = is_new ? fmt::format("{}: {}", trouble.headline, cause_of(trouble.what())) : trouble.headline;
      if (request_.due.back() == Duration()) paused_until_ = Clock::now() - zero_ + kPauseAfterError;
    }
  }

  ServedModel& model_;
  HttpClient& client_;
  const protocol::TrafficRequest& request_;
  std::size_t count_;
  Clock::time_point zero_;
  Duration paused_until_{};
  std::vector<protocol::Outcome> outcomes_;
  std::set<std::string> headlines_;
};

}  // namespace

double send_traffic(ServedModel& model, const protocol::TrafficRequest& request) {
  TrafficRun traffic(model, request);
  const auto start = Clock::now();
  const auto used_before = std::clock();
  const auto& outcomes = traffic.run();
  const double used_seconds = static_cast<double>(std::clock() - used_before) / CLOCKS_PER_SEC;
  const double share = used_seconds / std::chrono::duration<double>(Clock::now() - start).count();
  worker::send("outcomes", {{"outcomes", outcomes}});
  model.server().check_alive();
  return share;
}

}  // namespace wisdom::server
