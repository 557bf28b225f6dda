#include "wisdom/runner/session.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/json.hpp"

namespace wisdom::runner {
namespace {

using protocol::Stage;
using record::Status;

constexpr std::size_t kLongestErrorColumns = 4000;
constexpr std::size_t kMostStepsInStage = 16;
constexpr std::size_t kLongestStepColumns = 40;

WorkerLost breach(std::string_view cause) {
  return {Status::failed, fmt::format("the worker broke the protocol\n  {}\n  See docs/worker-protocol.md.", cause)};
}

/// Credentials are hidden first, since a part of one could not be recognised.
std::string shortened(std::string text, std::size_t columns) {
  return clip(record::log_without_credentials(std::move(text)), columns);
}

std::string start_of(const std::string& line) {
  return shortened(printable(line.substr(0, kLongestErrorColumns)), 100);
}

/// Hands the message in `line` to `handle`, whose complaints about it are the worker's fault.
void read_message(const std::string& line, const std::function<void(const std::string&, const Json&)>& handle) {
  try {
    const auto message = parse_json(line, "", Fault::input);
    handle(message.at("type").get<std::string>(), message);
  } catch (const protocol::NotANumber& error) {
    throw WorkerLost(Status::failed, fmt::format("{}\n  Check its weights, and any --precision.", error.what()));
  } catch (const WorkerLost&) {
    throw;
  } catch (const Error&) {
    throw breach("this line is not JSON: " + start_of(line));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw breach(fmt::format("{}, in {}", describe(error), start_of(line)));
  }
}

WorkerLost reported(const Json& message, bool from_client = false) {
  const auto name = message.value("status", "failed");
  const auto status = name == "unsupported"              ? Status::unsupported
                      : name == "out_of_memory"          ? Status::out_of_memory
                      : name == "timeout" && from_client ? Status::timeout
                                                         : Status::failed;
  WorkerLost lost(status, shortened(message.at("message").get<std::string>(), kLongestErrorColumns));
  get_if_present(message, "lacks", lost.lacks);
  lost.final = message.value("final", Json()) == true;
  return lost;
}

Stage load_stage(const Json& message, Stage first) {
  const auto stage = protocol::stage_named(message.at("stage").get<std::string>());
  if (stage < first || stage > Stage::prepare) throw std::invalid_argument("that is not a worker's stage");
  return stage;
}

}  // namespace

protocol::EngineInfo Session::greet() {
  const auto line = connection_.receive();
  const Duration startup = Clock::now() - connection_.process().spawned();
  read_message(line, [&](const std::string& type, const Json& message) {
    if (type == "error") throw reported(message);
    if (type != "hello") throw std::invalid_argument("its first message is not a hello");
    if (const auto& version = message.at("protocol"); version != protocol::kVersion) {
      throw WorkerLost(Status::unsupported, fmt::format("the worker speaks protocol {:.40}, and this version speaks {}",
                                                        dump_json(version), protocol::kVersion));
    }
    get_if_present(message, "capabilities", capabilities_);
    get_if_present(message, "engine", engine_);
    if (listener_) listener_(type, message);
  });
  is_client_ = std::ranges::count(capabilities_, protocol::kClientCapability) > 0;
  runs_model_ = !is_client_;
  if (!is_client_) stages_[Stage::startup] = startup;
  return engine_;
}

std::string Session::receive() try { return connection_.receive(); } catch (const WorkerLost& lost) {
  if (lost.status != Status::timeout || waiting_for_.empty()) throw;
  std::string message = lost.what();
  throw WorkerLost(lost.status, message.insert(std::min(message.find('\n'), message.size()), "\n  " + waiting_for_));
}

void Session::hear(const std::string& type, const Json& message) {
  if (type == "helper") connection_.memory().leave_out(message.at("pid").get<pid_t>());
  if (!is_client_) return;
  if (type != "stage")
    waiting_for_ = type == "waiting" ? shortened(message.at("state").get<std::string>(), kLongestErrorColumns) : "";
  if (type == "server") {
    connection_.measure_server(message.at("pid").get<pid_t>());
    server_port_ = message.at("port").get<int>();
  }
  if (type == "done") engine_ = message.at("engine").get<protocol::EngineInfo>();
  if (type == "done") model_ = message.at("model").get<protocol::ModelInfo>();
}

void Session::request(std::string_view type, Json body, const Handler& handle) {
  body["id"] = ++last_id_;
  connection_.send(protocol::to_line(type, std::move(body)));
  for (bool done = false; !done;) {
    read_message(receive(), [&](const std::string& kind, const Json& message) {
      if (kind == "error") throw reported(message, is_client_);
      done = kind == "done";
      if (done && message.at("id") != last_id_) throw std::invalid_argument("it ends a request that isn't open");
      if (const auto peak = done ? message.value("peak_device_bytes", Json()) : Json(); !peak.is_null()) {
        if (!peak.is_number_unsigned()) throw std::invalid_argument("peak_device_bytes is no number of bytes");
        peak_device_bytes_ = peak.get<std::uint64_t>();
      }
      hear(kind, message);
      handle(kind, message);
      if (listener_) listener_(kind, message);
    });
  }
}

void Session::keep_step(const Json& message, Duration longest) {
  auto& steps = steps_[stage_];
  auto& time = steps[shortened(message.at("name").get<std::string>(), kLongestStepColumns)];
  time += message.at("ns").get<Duration>();
  if (time > longest) throw std::invalid_argument("less time has passed than that");
  if (steps.size() > kMostStepsInStage) {
    throw std::invalid_argument(fmt::format("a stage may have {} steps", kMostStepsInStage));
  }
}

void Session::require(std::string_view capability, std::string_view instead) const {
  if (std::ranges::count(capabilities_, capability) > 0) return;
  throw WorkerLost(Status::unsupported,
                   fmt::format("this worker doesn't say that it takes {0}\n  its hello lacks \"{0}\" among its "
                               "capabilities, so it might time {1}\n  See docs/worker-protocol.md.",
                               capability, instead));
}

protocol::ModelInfo Session::load(const protocol::LoadRequest& load_request) {
  if (has_pairs(load_request.settings)) require("pairs", "the first text alone");
  if (!load_request.settings.files.empty()) require("files", "the files' names as texts");
  Json body = load_request;
  const auto first = is_client_ ? Stage::startup : Stage::config;
  stage_ = name_of(first);
  Duration accounted{};
  bool in_stage = false;
  const auto start = Clock::now();
  request("load", std::move(body), [&](const std::string& type, const Json& message) {
    if (type == "stage") stage_ = name_of(load_stage(message, first));
    if (type == "stage" || type == "stage_done") in_stage = type == "stage";
    if (type == "step" && !in_stage) throw std::invalid_argument("a step must be inside a stage");
    if (type == "step") keep_step(message, (Clock::now() - start) * 21 / 20);
    if (type == "stage_done" || type == "imports" || type == "untimed") {
      const auto time = message.at("ns").get<Duration>();
      accounted += time;
      // The slack is for clocks that tick at slightly different rates.
      if (accounted > (Clock::now() - start) * 1.05) throw std::invalid_argument("less time has passed than that");
      if (type != "untimed") stages_[type == "imports" ? Stage::startup : load_stage(message, first)] += time;
    }
    if (type == "done" && !is_client_) get_if_present(message, "model", model_);
  });
  if (!is_client_) unstaged_ = std::max<Duration>(Clock::now() - start - accounted, {});
  loaded_ = true;
  return model_;
}

void Session::infer_first(const protocol::Batch& batch) {
  stage_ = name_of(Stage::first_inference);
  Inferred first;
  infer({.batches = {batch}}, first);
  if (!is_client_ || server_port_) stages_[Stage::first_inference] = first.samples.whole.front();
  if (server_port_) runs_model_ = system::listens_on(connection_.measured_tree(), *server_port_);
  stage_ = "inference";
}

std::optional<Duration> Session::server_cpu_time() const {
  return is_client_ && runs_model_ ? std::optional(system::cpu_time_of(connection_.measured_tree())) : std::nullopt;
}

void Session::infer(const protocol::InferRequest& infer_request, Inferred& inferred, std::string_view request_type) {
  auto& samples = inferred.samples;
  auto& answers = inferred.answers;
  const auto calls = infer_request.batches.size() * static_cast<std::size_t>(infer_request.passes);
  const auto inputs = infer_request.answers ? infer_request.batches.size() * infer_request.batches.front().size() : 0;
  const auto cpu_before = server_cpu_time();
  Duration timed{};
  const auto start = Clock::now();
  const int resumed = times_resumed();
  request(request_type, infer_request, [&](const std::string& type, const Json& message) {
    if (type == "samples") {
      const auto later = message.get<protocol::Samples>();
      for (const auto time : later.whole) {
        timed += time;
        if (timed > kLongestDuration)
          throw std::invalid_argument("its samples add up to more time than can have passed");
      }
      samples.append(later);
    }
    if (type == "answer" && infer_request.answers) {
      auto& answer = answers.emplace_back(message.get<protocol::Answer>());
      if (answers.size() > inferred.most_vectors) answer.output.set(protocol::Vector());
    }
    const bool done = type == "done";
    if (samples.whole.size() > calls || (done && samples.whole.size() < calls)) {
      const auto sent = std::exchange(samples, {}).whole.size();
      throw breach(fmt::format("it sent {} for {}", counted(sent, "sample"), counted(calls, "call")));
    }
    if (answers.size() > inputs || (done && !answers.empty() && answers.size() < inputs)) {
      throw breach(fmt::format("it sent {} for {}", counted(answers.size(), "answer"), counted(inputs, "input")));
    }
  });
  // Making answers is no part of a call.
  if (!infer_request.answers && resumed == times_resumed()) clock_check_.add(samples, Clock::now() - start);
  // The time of a process that ends as an orphan leaves the sum.
  if (const auto cpu_after = server_cpu_time(); cpu_before && cpu_after >= cpu_before)
    samples.cpu_time = *cpu_after - *cpu_before;
}

void Session::send_traffic(const protocol::TrafficRequest& traffic, Delivered& delivered) {
  request("traffic", traffic, [&](const std::string& type, const Json& message) {
    if (type == "done") get_if_present(message, "client_share", delivered.client_share);
    if (type != "outcomes") return;
    message.at("outcomes").get_to(delivered.outcomes);
    for (auto& outcome : delivered.outcomes) {
      if (outcome.error) outcome.error = shortened(*outcome.error, kLongestErrorColumns);
    }
  });
}

std::optional<record::Imported> Session::imported() {
  if (std::ranges::count(capabilities_, "imported") == 0) return std::nullopt;
  record::Imported found;
  request("imported", Json::object(), [&](const std::string& type, const Json& message) {
    if (type == "done") message.get_to(found);
  });
  return found;
}

void Session::quit() {
  connection_.send(protocol::to_line("quit", {{"id", ++last_id_}}));
  connection_.close();
}

}  // namespace wisdom::runner
