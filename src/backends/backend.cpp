#include "wisdom/backends/backend.hpp"

#include <fmt/format.h>

namespace wisdom::backends {
namespace {

using settings::Option;

bool takes(const Settings& settings, const Option& option) {
  return !option.needs || backend_of(settings).can(*option.needs);
}

}  // namespace

bool Backend::is_native() const { return name == native().name; }

const Backend& first_that_can(Capability capability) {
  return *std::ranges::find_if(all(), [&](const Backend& backend) { return backend.can(capability); });
}

const Backend& first_that_reads(std::string_view format) {
  return *std::ranges::find_if(all(), [&](const Backend& backend) { return backend.reads(format); });
}

Backend named(std::string_view name) {
  const auto found = std::ranges::find(all(), name, &Backend::name);
  return found != all().end() ? *found : Backend{.name = name};
}

Backend backend_of(const Settings& settings) {
  if (settings.worker) return *std::ranges::find(all(), Launcher::command, &Backend::launcher);
  const auto given = named(settings.backend);
  if ((settings.given.contains("backend") || !given.is_native()) && given.launcher != Launcher::chosen) return given;
  if (settings.script) return first_that_can(Capability::script);
  for (const auto& backend : all()) {
    if (!backend.extension.empty() && settings.model && settings.model->ends_with(backend.extension)) return backend;
  }
  return given;
}

std::vector<std::string_view> choices_of(const Option& option) {
  if (option.field != Option::Field(&Settings::backend)) return option.choices;
  std::vector<std::string_view> names;
  for (const auto& backend : all()) {
    if (backend.launcher != Launcher::command) names.push_back(backend.name);
  }
  return names;
}

void assign_checked(Settings& settings, std::string_view name, std::string_view value) {
  assign(settings, name, value);
  if (const auto choices = choices_of(settings::option_named(name)); !choices.empty())
    settings::check_choice(name, value, choices);
}

void check_settings(const Settings& settings) {
  check(settings);
  const auto backend = backend_of(settings);
  const auto engine = settings.worker ? "--worker" : fmt::format("--backend {}", backend.name);
  if (backend.can(Capability::script) && !settings.script) {
    throw Error(Fault::input, engine + " needs a script", "Name your Python file with --script.");
  }
  // Never dropped as inapplicable: the case would then time other inputs than the rest.
  if (!backend.can(Capability::tensors) && (!settings.input.empty() || !settings.shape.empty())) {
    throw Error(Fault::input, "--input and --shape mean nothing to " + engine,
                "They are for ONNX, OpenVINO and TorchScript files.");
  }
  for (const auto& option : settings::options()) {
    if (takes(settings, option) || !is_set(settings, option)) continue;
    throw Error(Fault::input, fmt::format("--{} means nothing to {}", option.name, engine),
                fmt::format("Leave it out, or use --backend {}.", first_that_can(*option.needs).name));
  }
  check_task(settings, Fault::input);
}

void drop_inapplicable(std::span<Settings> cases) {
  for (const auto& option : settings::options()) {
    const auto uses = [&](const Settings& settings) { return is_set(settings, option) && takes(settings, option); };
    if (!option.needs || std::ranges::none_of(cases, uses)) continue;
    for (auto& settings : cases) {
      if (!takes(settings, option)) reset(settings, option.name);
    }
  }
}

}  // namespace wisdom::backends
