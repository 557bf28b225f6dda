#include "wisdom/runner/backend_choice.hpp"

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/python_setup.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/graph/format.hpp"

namespace wisdom::runner {
namespace {

using record::Status;

Settings with_backend(Settings settings, const backends::Backend& backend) {
  if (!settings.worker) settings.backend = backend.name;
  for (const auto& option : settings::options()) {
    if (option.needs && !backend.can(*option.needs) && !settings.given.contains(option.name))
      reset(settings, option.name);
  }
  return settings;
}

/// A refusal's cause as a clause. One of two lines has its cause first, and then advice.
std::string clause_of(std::string_view message) {
  const auto cause = cause_of(message);
  return std::string(cause.ends_with('.') ? message.substr(0, message.find('\n'))
                                          : cause.substr(0, cause.find("; implemented")));
}

}  // namespace

BackendChoice::BackendChoice(const Settings& asked) : asked_(asked) {
  for (const auto& backend : backends::candidates(asked)) {
    const auto settings = turns_.emplace_back(with_backend(asked, backend));
    if (!backend.runs_in_python() || asked.python) continue;
    if (auto python = backends::setup_python()) turns_.emplace_back(settings).python = std::move(python);
  }
}

backends::Resolved BackendChoice::fetch(const hub::Progress& progress) {
  for (;;) {
    const auto backend = backends::backend_of(settings());
    try {
      auto resolved = backends::fetch(settings(), progress);
      settled_ = resolved.paths.graph_format || resolved.paths.data_folder;
      const bool unmarked = !backend.marker.empty() && !fs::exists(fs::path(*resolved.paths.folder) / backend.marker);
      if (unmarked && backends::is_open(asked_)) {
        take_next_or_give_up();
      } else if (backend.runs_in_python() && !backends::is_installed(settings().python.value_or("python3"))) {
        WorkerLost lost(Status::unsupported,
                        fmt::format("there is no Python interpreter called {}\n  Install Python 3, or name the "
                                    "interpreter of your environment with --python.",
                                    settings().python.value_or("python3")));
        lost.lacks = "python";
        pass_turn(lost);
      } else {
        return resolved;
      }
    } catch (const Error& error) {
      if (auto graph = error.fault() == Fault::model_files ? fetch_graph(progress) : std::nullopt) return *graph;
      if (error.fault() != Fault::unsupported || (!backend.is_native() && !refusal_)) throw;
      pass_turn({Status::unsupported, error.what()});
    }
  }
}

std::optional<backends::Resolved> BackendChoice::fetch_graph(const hub::Progress& progress) {
  if (!backends::is_open(asked_) || !backends::backend_of(settings()).is_native() || asked_.optimize) return {};
  auto settings = with_backend(asked_, backends::first_that_reads(graph::kOnnx));
  try {
    if (!graph::format_of(*asked_.model).empty()) return std::nullopt;
    auto resolved = backends::fetch(settings, progress);
    if (resolved.paths.graph_format != graph::kOnnx) return std::nullopt;
    turns_ = {std::move(settings)};
    first_cause_ = "it has an ONNX graph and no usable weights";
    return resolved;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void BackendChoice::refused(const WorkerLost& lost, bool loaded) {
  // Any other failure is the model's, and a library might make up what is missing.
  const bool another_may_do = lost.lacks || (!loaded && !lost.final && !settled_);
  if (lost.status != Status::unsupported || !another_may_do) throw WorkerLost(lost);
  pass_turn(lost);
}

void BackendChoice::pass_turn(const WorkerLost& lost) {
  if (lost.lacks) {
    // The preferred back end's packages bring those of the later ones with them.
    if (!lack_ || lacking_ == settings().backend) {
      lack_ = lost;
      lacking_ = settings().backend;
    }
  } else {
    refusal_ = lost;
    if (backends::backend_of(settings()).is_native()) first_cause_ = clause_of(lost.what());
    if (lacking_ == settings().backend) lack_.reset();
    // Another Python would refuse the same, unless its library is newer.
    const bool too_old = std::string_view(lost.what()).find("--python") != std::string::npos;
    if (!too_old && turns_.size() > 1 && turns_[1].backend == settings().backend) turns_.erase(turns_.begin() + 1);
  }
  take_next_or_give_up();
}

void BackendChoice::take_next_or_give_up() {
  if (turns_.size() > 1) return turns_.pop_front();
  if (!lack_) throw WorkerLost(*refusal_);
  std::string message = lack_->what();
  if (first_cause_)
    message = fmt::format("this model needs a Python with {}, since the native engine refused: {}\n  {}", *lacking_,
                          *first_cause_, message);
  if (!asked_.python && !backends::setup_python() && backends::setup_provides(*lack_->lacks)) {
    message += fmt::format(
        "\n  Or run `wisdom-bench setup` once: it makes an environment with all that the back ends need ({}).",
        format_bytes(backends::kSetupBytes));
  }
  throw WorkerLost(Status::unsupported, message);
}

void BackendChoice::explain(protocol::ModelInfo& info) const {
  const auto& name = settings().backend;
  const bool is_auto = backends::named(asked_.backend).launcher == backends::Launcher::chosen;
  if (settings().python && !asked_.python) info.notes.emplace_back("Python is the one that `wisdom-bench setup` made.");
  if (!backends::is_open(asked_)) return;
  if (backends::named(name).is_native()) {
    if (is_auto) info.notes.emplace_back("--backend auto chose the native engine.");
  } else if (first_cause_) {
    info.notes.push_back(fmt::format("{} {}, since the native engine refused: {}.",
                                     is_auto ? "--backend auto chose" : "It runs on", name, *first_cause_));
    info.corrections.push_back(*first_cause_);
  } else if (asked_.chat || is_auto) {
    info.notes.push_back(fmt::format("{} {}, since the native engine doesn't take {}.",
                                     is_auto ? "--backend auto chose" : "It runs on", name,
                                     asked_.chat ? "--chat" : "all of the flags"));
  }
}

}  // namespace wisdom::runner
