#include "wisdom/backends/worker_command.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>
#include <wordexp.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/server.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/hub/locate.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/protocol/profile.hpp"
#include "wisdom/system/machine.hpp"

namespace wisdom::backends {
namespace {

bool can_run(const fs::path& program) {
  std::error_code ignored;
  return fs::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0;
}

}  // namespace

std::vector<std::string> split_command(std::string_view flag, const std::string& command) {
  // A brace is one of the characters that `wordexp` refuses.
  constexpr std::string_view kStandIn = "\x01";
  std::vector<std::string> words;
  if (wordexp_t expansion{};
      wordexp(replace_all(command, settings::kPort, kStandIn).c_str(), &expansion, WRDE_NOCMD) == 0) {
    for (const char* word : std::span(expansion.we_wordv, expansion.we_wordc))
      words.push_back(replace_all(word, kStandIn, settings::kPort));
    wordfree(&expansion);
  }
  if (!words.empty()) return words;
  throw Error(Fault::input, fmt::format("cannot use {} \"{}\"", flag, command),
              "it must be a program and its arguments, with no open quote and none of | & ; < > ( ) { } unquoted",
              "For more than that, put it in a script.");
}

std::vector<std::string> own_command(const Settings& settings) {
  if (settings.worker) return split_command("--worker", *settings.worker);
  return settings.serve ? split_command("--serve", *settings.serve) : std::vector<std::string>();
}

void add_variables(const Settings& settings, std::map<std::string, std::string>& environment) {
  for (const auto& variable : settings.env) {
    const auto equals = variable.find('=');
    environment[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
}

std::map<std::string, std::string> inherited_tuning(const Settings& settings) {
  constexpr auto kStarts = std::to_array<std::string_view>({"OMP_",
                                                            "GOMP_",
                                                            "KMP_",
                                                            "MKL_",
                                                            "OPENBLAS_",
                                                            "ONEDNN_",
                                                            "DNNL_",
                                                            "RAYON_",
                                                            "ATEN_",
                                                            "PYTORCH_",
                                                            "TORCH_CUDNN_",
                                                            "TORCHDYNAMO_",
                                                            "TOKENIZERS_",
                                                            "ORT_",
                                                            "GGML_",
                                                            "LLAMA_ARG_",
                                                            "OLLAMA_NUM_",
                                                            "MALLOC_",
                                                            "GLIBC_TUNABLES",
                                                            "LD_PRELOAD",
                                                            "CUDA_VISIBLE_DEVICES",
                                                            "CUDA_MODULE_LOADING",
                                                            "CUDA_LAUNCH_BLOCKING",
                                                            "PYTHONOPTIMIZE",
                                                            "PYTHONDONTWRITEBYTECODE",
                                                            "PYTHONMALLOC",
                                                            "PYTHON_GIL"});
  auto found = system::our_environment();
  std::erase_if(found, [&](const auto& variable) {
    const auto& name = variable.first;
    return std::ranges::none_of(kStarts, [&](std::string_view start) { return name.starts_with(start); }) ||
           (!is_served(settings) && std::ranges::count(kThreadVariables, name) > 0);
  });
  return found;
}

bool is_script(const fs::path& file) {
  constexpr std::array kScripts{".py", ".sh", ".js", ".rb", ".pl", ".jl", ".R"};
  std::error_code ignored;
  return std::ranges::count(kScripts, file.extension()) > 0 && fs::is_regular_file(file, ignored);
}

bool is_installed(const fs::path& program) {
  if (program.has_parent_path()) return can_run(program);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "/bin:/usr/bin" : path);
  for (std::string folder; getline(folders, folder, ':');) {
    if (can_run(folder / program)) return true;
  }
  return false;
}

system::Command worker_command(const Settings& settings) {
  // A server inherits its client's environment, and gets its own variables from it.
  if (is_served(settings)) return {{system::programs_folder() / "wisdom-worker-server"}};
  const auto threads = std::to_string(settings.threads.value_or(system::this_machine().cores));
  system::Command command;
  for (const char* name : kThreadVariables) command.environment[name] = threads;
  for (const char* name : {protocol::kProfileVariable, protocol::kListOpenedVariable}) command.environment[name] = "0";
  add_variables(settings, command.environment);
  if (settings.worker) {
    command.words = own_command(settings);
  } else if (named(settings.backend).runs_in_python()) {
    command.words = {settings.python.value_or("python3"), system::programs_folder() / "python" / "worker.py",
                     settings.backend};
    if (settings.script) command.words.push_back(*settings.script);  // Its imports come before the hello.
  } else {
    command.words = {system::programs_folder() / ("wisdom-worker-" + settings.backend)};
  }
  return command;
}

std::string identify_worker(const Settings& settings) {
  std::string digests;
  for (const fs::path file : own_command(settings)) {
    if ((is_script(file) || file.extension() == ".jar" || can_run(file)) && access(file.c_str(), R_OK) == 0)
      digests += hub::identify({.path = file});
  }
  return digests;
}

void require_backend(const Settings& settings) {
  if (settings.worker) return;
  if (named(settings.backend).can(Capability::gguf)) require_llama_server(settings);
  const auto program = worker_command(settings).words.front();
  if (is_installed(program)) return;
  const auto what = fmt::format("cannot start --backend {}", settings.backend);
  if (named(settings.backend).runs_in_python()) {
    throw Error(Fault::unsupported, what, fmt::format("there is no Python interpreter called {}", program),
                "Install Python 3, or name the interpreter of your environment with --python.");
  }
  throw Error(Fault::unsupported, what, fmt::format("this build has no {}", program),
              "Build again where CMake finds that engine's library: see docs/building.md.");
}

}  // namespace wisdom::backends
