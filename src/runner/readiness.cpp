#include "wisdom/runner/readiness.hpp"

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/python_setup.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/runner/connection.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::runner {
namespace {

/// Long, for a first start from a network's disk.
constexpr auto kStartTimeout = std::chrono::seconds(60);

/// Settings that name each back end which has a worker of ours.
std::vector<Settings> built_in_backends() {
  std::vector<Settings> all;
  for (const auto& backend : backends::all()) {
    if (backend.launcher != backends::Launcher::command && backend.launcher != backends::Launcher::chosen)
      all.emplace_back().backend = backend.name;
  }
  return all;
}

BackendState check_native(const Settings& settings) {
  Connection connection(backends::worker_command(settings), {.timeout = kStartTimeout});
  try {
    return {settings.backend, parse_json(connection.receive(), "its hello", Fault::unsupported)
                                  .at("engine")
                                  .get<protocol::EngineInfo>()
                                  .versions};
  } catch (const WorkerLost& lost) {
    throw Error(Fault::unsupported, lost.what(), connection.end_and_take_log(), "Build or install it again.");
  }
}

BackendState check_python(const Settings& settings) {
  auto command = backends::worker_command(settings);
  command.words = {command.words[0], fs::path(command.words[1]).replace_filename("wisdom_bench_packages.py")};
  for (const auto package : backends::named(settings.backend).packages) command.words.emplace_back(package);
  const auto finished = system::run_to_end(command, kStartTimeout);
  // The last line, since the interpreter may warn of things as it starts.
  const auto output = trim(finished.output);
  const auto last = output.substr(output.rfind('\n') + 1);
  const auto answer = as_json(last).value_or(Json());
  if (!finished.succeeded() || !answer.is_object()) {
    throw Error(Fault::unsupported, fmt::format("{} does not answer as Python 3.9 or later", command.words.front()),
                clip(last, 200), "Name another interpreter with --python.");
  }
  BackendState state{settings.backend};
  get_if_present(answer, "versions", state.versions);
  get_if_present(answer, "problem", state.problem);
  return state;
}

BackendState check_backend(const Settings& settings) try {
  backends::require_backend(settings);
  return backends::backend_of(settings).runs_in_python() ? check_python(settings) : check_native(settings);
} catch (const std::exception& error) {
  throw_if_interrupted();
  return {.name = settings.backend, .problem = error.what()};
}

}  // namespace

std::vector<std::string> installed_backends() {
  std::vector<std::string> names;
  for (const auto& settings : built_in_backends()) {
    const auto words = backends::worker_command(settings).words;
    if (std::error_code ignored; fs::exists(words.at(backends::backend_of(settings).runs_in_python() ? 1 : 0), ignored))
      names.push_back(settings.backend);
  }
  return names;
}

std::vector<BackendState> check_backends(const std::optional<std::string>& python) {
  std::vector<BackendState> states;
  for (auto& settings : built_in_backends()) {
    settings.python = python;
    auto& state = states.emplace_back(check_backend(settings));
    if (!state.problem || python || !backends::backend_of(settings).runs_in_python()) continue;
    settings.python = backends::setup_python();
    if (settings.python) {
      state = check_backend(settings);
    } else {
      *state.problem += "\n  Or run `wisdom-bench setup`.";
    }
  }
  return states;
}

}  // namespace wisdom::runner
