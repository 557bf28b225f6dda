#include "wisdom/runner/micro.hpp"

#include <fmt/format.h>

#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::runner {
namespace {

system::Command micro_command(const Settings& settings, const std::vector<std::string>& flags) {
  auto command = backends::worker_command(settings);
  const auto program = fs::path(command.words.front()).replace_filename("wisdom-micro-" + settings.backend);
  // A later flag overrides this unit.
  command.words = {program, "--benchmark_time_unit=us"};
  command.words.insert(command.words.end(), flags.begin(), flags.end());
  return command;
}

Json request_for(const Job& job, const backends::Resolved& resolved) {
  auto settings = job.settings;
  if (!settings.threads) settings.threads = system::this_machine().cores;
  Json request = protocol::LoadRequest{settings, resolved.paths, job.workload->candidates};
  request["batches"] = inputs::make_batches(job.workload->inputs, static_cast<std::size_t>(settings.batch));
  request["context"] = {{"model", subject(settings) + (resolved.generated ? " (generated, random weights)" : "")},
                        {"threads", std::to_string(*settings.threads)},
                        {"batch", std::to_string(settings.batch)}};
  put_if_present(request["context"], "commit", resolved.commit);
  return request;
}

/// Until the last message.
void relay(Connection& connection, const Streams& streams) {
  for (;;) {
    const auto message = parse_json(connection.receive(), "the worker's message", Fault::model_files);
    const auto& type = message.at("type");
    if (type == "done") return;
    if (type == "error") throw WorkerLost(record::Status::failed, message.at("message").get<std::string>());
    if (type == "refused") {
      throw Error(Fault::input, message.at("message").get<std::string>(), "", "See wisdom-bench micro --help.");
    }
    (type == "stdout" ? streams.out : streams.err)(message.at("text").get<std::string>());
  }
}

}  // namespace

void run_micro(const Job& job, const std::vector<std::string>& flags, const Streams& streams) {
  const auto resolved =
      backends::fetch(job.settings, {.waiting = [&](const std::string& why) { streams.err(why + '\n'); }});
  for (const auto& warnings : {job.workload->warnings, resolved.warnings}) {
    for (const auto& warning : warnings) streams.err(fmt::format("warning: {}\n", warning));
  }
  Connection connection(micro_command(job.settings, flags), {.timeout = job.settings.timeout});
  connection.send(protocol::to_line("micro", request_for(job, resolved)));
  const auto show_log = [&] {
    if (const auto log = connection.end_and_take_log(); !log.empty()) streams.err(log + '\n');
  };
  try {
    relay(connection, streams);
  } catch (const WorkerLost&) {
    show_log();
    throw;
  }
  show_log();
}

}  // namespace wisdom::runner
