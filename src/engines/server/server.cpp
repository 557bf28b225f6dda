#include "server.hpp"

#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "wisdom/core/pattern.hpp"
#include "wisdom/protocol/stage.hpp"
#include "wisdom/worker/channel.hpp"

namespace wisdom::server {
namespace {

using namespace std::chrono_literals;
using protocol::Stage;

// Without `--timeout`.
constexpr Duration kLongestWait = 10min;
constexpr Duration kLongestStall = 1min;
/// For a server that was said to be running, and for a `--ready` that it doesn't know.
constexpr Duration kLongestDoubt = 30s;
constexpr Duration kTellEvery = 200ms;
/// From when a server's connections close until its end shows.
constexpr Duration kTimeToDie = 300ms;

/// A connection that is refused costs the server nothing.
Duration pause_for_port(Duration elapsed) { return std::max<Duration>(500us, elapsed / 250); }

/// It takes the server's time to answer, so this is as long as the error allows: half of it is taken back.
Duration pause_for_answer(Duration elapsed) { return std::max<Duration>(2500us, elapsed / 70); }

std::string root_of(const Address& address, std::string_view api) {
  const auto path = address.path();
  if (api == settings::kJsonApi) return "";
  const auto tail = find_pattern("(/v1)?(/chat/completions|/completions|/embeddings|/rerank)?/*$", path);
  return path.substr(0, path.size() - tail[0].size());
}

void begin_stage(Stage stage) { worker::send("stage", {{"stage", name_of(stage)}}); }

void end_stage(Stage stage, Duration time) { worker::send("stage_done", {{"stage", name_of(stage)}, {"ns", time}}); }

/// Only once the server has started, since it would inherit these.
void ready_ourselves() {
  prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may end 50 µs late.
  signal(SIGPIPE, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

Server::Server(const protocol::ServerPlan& plan, const Settings& settings)
    : settings_(settings),
      port_(plan.command.empty() ? 0 : free_port()),
      address_(with_port(plan.url, port_)),
      root_(root_of(address_, plan.api)),
      client_(address_, plan.certificates),
      begun_(Clock::now()) {
  if (plan.command.empty()) {
    ready_ourselves();
    return;
  }
  if (address_.accepts_connections()) {
    throw Trouble("something else already listens on " + address_.name(), "its answers would be timed as the server's",
                  "Stop it, or write {port} for the port. To measure that server itself, leave out --serve.");
  }
  begun_ = process_.emplace(plan, port_).spawned();
  ready_ourselves();
  worker::send("server", {{"pid", process_->pid()}, {"port", address_.port()}});
  await_listening();
}

void Server::await_listening() {
  const auto state = "nothing listens on " + address_.name();
  while (!address_.accepts_connections()) {
    check_alive();
    check_waited(state, kLongestWait);
    tell_waiting(state);
    std::this_thread::sleep_for(pause_for_port(Clock::now() - begun_));
  }
  listening_ = Clock::now();
  end_stage(Stage::startup, listening_ - begun_);
}

void Server::await_ready() {
  if (process_) begin_stage(Stage::checkpoint);
  if (!settings_.ready) {
    // Any other status shows that it has no such endpoint, and then only an answer tells.
    const auto is_loading = [](const Exchange& health) {
      return health.status() == 0 || (health.status() >= 500 && health.status() != 501);
    };
    std::ignore = poll({root_ + "/health"}, is_loading);
    return;
  }
  const auto& path = *settings_.ready;
  const auto last = poll({path.starts_with('/') ? path : "/" + path}, [](const Exchange& health) {
    return health.status() / 100 != 2 && health.status() != 401 && health.status() != 403;
  });
  if (auto trouble = last.front().trouble()) throw std::move(*trouble);
}

void Server::report_ready() {
  ready_ = true;
  if (process_) end_stage(Stage::checkpoint, Clock::now() - listening_ - take_overslept());
}

HttpClient::Exchanges Server::poll(const HttpRequest& request, bool (*is_loading)(const Exchange&)) {
  for (Duration pause{};;) {
    auto exchanges = ask(request);
    const auto& exchange = exchanges.front();
    if (!process_ && exchange.status() == 0) {
      throw Trouble("cannot reach a server at " + address_.name(), exchange.state(),
                    "Start it first, or let --serve start it. Check --url.");
    }
    if (!process_ && !ready_) begin_stage(Stage::checkpoint);
    if (!is_loading(exchange)) {
      // It became ready at some moment of the last pause, unless it kept this request waiting for that.
      if (exchange.ended() - exchange.sent() < pause) overslept_ += pause / 2;
      return exchanges;
    }
    check_waited(exchange.state(), !process_ || exchange.status() == 404 ? kLongestDoubt : kLongestWait);
    tell_waiting(exchange.state());
    pause = pause_for_answer(Clock::now() - begun_);
    std::this_thread::sleep_for(pause);
  }
}

HttpClient::Exchanges Server::ask(HttpRequest request) {
  if (!settings_.timeout && !request.patience) {
    request.patience = kLongestWait - 1s;  // Before the front end would say less.
    request.longest_silence = kLongestStall;
  }
  client_.send(std::move(request));
  for (;;) {
    auto exchanges = client_.wait(Clock::now() + kTellEvery);
    if (exchanges.empty()) {
      check_alive();
      tell_waiting(client_.in_flight().front().state());
      continue;
    }
    const auto& exchange = exchanges.front();
    if (exchange.broke_down()) check_alive(ready_ ? kTimeToDie : 0ms);
    if (auto trouble = exchange.trouble(); trouble && trouble->timed_out) throw std::move(*trouble);
    return exchanges;
  }
}

HttpClient::Exchanges Server::ask_patiently(const HttpRequest& request) {
  return poll(request, [](const Exchange& exchange) { return exchange.status() == 503; });
}

std::optional<Json> Server::look_up(const HttpRequest& request) {
  const auto exchanges = ask_patiently(request);
  return exchanges.front().trouble() ? std::nullopt : as_json(exchanges.front().body());
}

void Server::check_alive(Duration time) const {
  if (process_) process_->follow_if_ended(time);
}

void Server::check_waited(const std::string& state, Duration longest) const {
  if (settings_.timeout || Clock::now() - begun_ < longest) return;
  throw Trouble("the server was not ready within " + format_duration(longest), state,
                "If it is only slow, set --timeout.", true);
}

void Server::tell_waiting(const std::string& state) {
  if (Clock::now() - told_ < kTellEvery) return;
  told_ = Clock::now();
  worker::send("waiting", {{"state", state}});
}

}  // namespace wisdom::server
