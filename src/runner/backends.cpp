#include "wisdom/runner/backends.hpp"

#include <fmt/format.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/protocol/backend.hpp"
#include "wisdom/runner/connection.hpp"
#include "wisdom/runner/worker_command.hpp"

namespace wisdom::runner {
namespace {

/// Long, for a first start from a network's disk.
constexpr auto kPatience = std::chrono::seconds(60);

std::vector<std::string> backend_names() {
  const auto& choices = protocol::option_named("backend").choices;
  std::vector<std::string> names(choices.begin(), choices.end());
  std::erase(names, "auto");
  return names;
}

BackendState check_native(const protocol::Settings& settings) {
  Connection connection(worker_command(settings), {.timeout = kPatience});
  try {
    return {settings.backend, Json::parse(connection.receive()).at("engine").get<protocol::EngineInfo>().versions};
  } catch (const WorkerLost& lost) {
    throw Error(Fault::unsupported, lost.what(), connection.end_and_take_log(), "Build or install it again.");
  }
}

BackendState check_python(const protocol::Settings& settings) {
  auto command = worker_command(settings);
  command.words[1] = fs::path(command.words[1]).replace_filename("wisdom_bench_packages.py");
  const auto finished = run_to_end(command, kPatience);
  // The last line, since the interpreter may warn of things as it starts.
  const auto output = trim(finished.output);
  const auto last = output.substr(output.rfind('\n') + 1);
  const auto answer = Json::parse(last, nullptr, false);
  if (!finished.succeeded || !answer.is_object()) {
    throw Error(Fault::unsupported, fmt::format("{} does not answer as Python 3.9 or later", command.words.front()),
                clip(last, 200), "Name another interpreter with --python.");
  }
  BackendState state{settings.backend};
  get_if_present(answer, "versions", state.versions);
  get_if_present(answer, "problem", state.problem);
  return state;
}

}  // namespace

std::vector<std::string> installed_backends() {
  auto names = backend_names();
  std::erase_if(names, [](const std::string& name) {
    protocol::Settings settings;
    settings.backend = name;
    std::error_code ignored;
    return !fs::exists(worker_command(settings).words.at(protocol::runs_in_python(name) ? 1 : 0), ignored);
  });
  return names;
}

std::vector<BackendState> check_backends(const std::optional<std::string>& python) {
  std::vector<BackendState> states;
  for (const auto& name : backend_names()) {
    protocol::Settings settings;
    settings.backend = name;
    settings.python = python;
    try {
      require_backend(settings);
      states.push_back(protocol::runs_in_python(name) ? check_python(settings) : check_native(settings));
    } catch (const std::exception& error) {
      throw_if_interrupted();
      states.push_back({.name = name, .problem = error.what()});
    }
  }
  return states;
}

}  // namespace wisdom::runner
