#include "wisdom/backends/backend.hpp"

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"

namespace wisdom::backends {
namespace {

using settings::Option;
using settings::Trait;
using settings::Use;

bool takes(const Backend& backend, const Option& option) {
  return (!option.needs || backend.can(*option.needs)) && (!backend.is_served() || option.is_for(Use::served)) &&
         (!backend.can(Capability::address) || option.is_for(Use::own_server));
}

bool takes(const Settings& settings, const Option& option) {
  return takes(backend_of(settings), option) && (!is_attached(settings) || option.is_for(Use::attached_server));
}

/// A repository that is named so has nothing else.
bool is_named_as_gguf(const std::string& model) { return lower(model).ends_with("-gguf"); }

std::string way_to_use(const Option& option, const Backend& backend) {
  if (!option.needs || backend.can(*option.needs)) return "";
  const auto& other = first_that_can(*option.needs);
  const bool names_server = option.has(Trait::may_hold_secret);
  return other.can(Capability::address) && !names_server ? ", or name a server with --serve or --url"
                                                         : fmt::format(", or use --backend {}", other.name);
}

/// The native engine does without what only says how Python gets at a model.
bool can_obey(const Backend& backend, const Settings& settings) {
  return std::ranges::all_of(settings::options(), [&](const Option& option) {
    return !is_set(settings, option) || takes(backend, option) ||
           (backend.is_native() && option.has(Trait::backend_detail));
  });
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
  if (settings.serve || settings.url) return first_that_can(Capability::address);
  for (const auto& backend : all()) {
    if (!backend.extension.empty() && settings.model && settings.model->ends_with(backend.extension)) return backend;
  }
  if (settings.quantization || is_named_as_gguf(settings.model.value_or(""))) return first_that_can(Capability::gguf);
  return given;
}

bool is_served(const Settings& settings) { return backend_of(settings).is_served(); }

bool is_open(const Settings& settings) {
  const auto backend = backend_of(settings);
  return backend.launcher == Launcher::chosen || (backend.is_native() && !settings.given.contains("backend"));
}

std::vector<Backend> candidates(const Settings& settings) {
  if (!is_open(settings)) return {backend_of(settings)};
  auto choices = choices_for_weights(settings);
  std::erase_if(choices, [&](const Backend& backend) { return !can_obey(backend, settings); });
  if (choices.empty()) {
    throw Error(Fault::input, "no back end takes all of these flags",
                "Name one with --backend, to see which flag it does not take.");
  }
  return choices;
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
  if (const auto& option = settings::option_named(name); option.has(Trait::may_hold_secret))
    (option.is_list() ? record::hide_secrets_in_variable : record::hide_secrets_in_command)(value);
  assign(settings, name, value);
  if (const auto choices = choices_of(settings::option_named(name)); !choices.empty())
    settings::check_choice(name, value, choices);
}

void check_settings(const Settings& settings) {
  check(settings);
  const auto backend = backend_of(settings);
  const auto engine = settings.worker                                             ? "--worker"
                      : backend.can(Capability::address) && is_attached(settings) ? "a server that is already running"
                      : backend.can(Capability::address) && settings.serve ? "a server"
                                                                           : fmt::format("--backend {}", backend.name);
  if (backend.can(Capability::address) && !settings.serve && !settings.url) {
    throw Error(Fault::input, engine + " needs a server", "Give its command with --serve, or its address with --url.");
  }
  if (backend.can(Capability::script) && !settings.script) {
    throw Error(Fault::input, engine + " needs a script", "Name your Python file with --script.");
  }
  // Never dropped as inapplicable: the case would then time other inputs than the rest.
  if (!backend.can(Capability::tensors) && (!settings.input.empty() || !settings.shape.empty())) {
    throw Error(Fault::input, "--input and --shape mean nothing to " + engine,
                "They are for ONNX, OpenVINO and TorchScript files.");
  }
  for (const auto& option : settings::options()) {
    if (!is_set(settings, option) || takes(settings, option)) continue;
    if (is_open(settings) && takes(*std::ranges::find(all(), Launcher::chosen, &Backend::launcher), option)) continue;
    throw Error(Fault::input, fmt::format("--{} means nothing to {}", option.name, engine),
                fmt::format("Leave it out{}.", way_to_use(option, backend)));
  }
  check_task(settings, Fault::input);
  std::ignore = candidates(settings);
}

void drop_inapplicable(std::span<Settings> cases) {
  for (const auto& option : settings::options()) {
    const auto uses = [&](const Settings& settings) { return is_set(settings, option) && takes(settings, option); };
    if (option.has(Trait::never_dropped) || std::ranges::none_of(cases, uses)) continue;
    for (auto& settings : cases) {
      if (takes(settings, option)) continue;
      // Python may yet take over, and should then be the user's. The id is that of a case without the option.
      if (is_open(settings) && option.has(Trait::backend_detail) &&
          takes(choices_for_weights(settings).back(), option)) {
        settings.given.erase(std::string(option.name));
      } else {
        reset(settings, option.name);
      }
    }
  }
}

}  // namespace wisdom::backends
