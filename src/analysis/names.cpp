#include "wisdom/analysis/names.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/analysis/figures.hpp"
#include "wisdom/backends/backend.hpp"

namespace wisdom::analysis {
namespace {

const protocol::ServerStage* server_words(std::string_view stage, const record::Case& result) {
  return backends::is_served(result.settings) ? protocol::server_stage(stage) : nullptr;
}

}  // namespace

std::string model_name(const record::Case& result) {
  return subject(result.settings) + (result.model.generated ? " (generated, random weights)" : "");
}

std::string outcome(const record::Case& result) {
  auto status = spaced(name_of(result.status));
  if (!result.failure || result.status == record::Status::not_run) return status;
  const auto* words = server_words(result.failure->stage, result);
  if (words != nullptr) return fmt::format("{} {}", status, words->before);
  return fmt::format("{} in {}", status, spaced(result.failure->stage));
}

std::string stage_name(protocol::Stage stage, const record::Case& result) {
  const auto* words = server_words(name_of(stage), result);
  return words != nullptr ? std::string(words->until) : spaced(name_of(stage));
}

std::string_view meaning_of(protocol::Stage stage, const record::Case& result) {
  const auto* words = server_words(name_of(stage), result);
  return words != nullptr ? words->meaning : meaning_of(stage);
}

std::string_view sample_noun(const record::Case& result) {
  if (is_attached(result.settings)) return "round";
  return backends::is_served(result.settings) ? "fresh server" : "fresh process";
}

std::string log_heading(const record::Case& result) {
  return fmt::format("The end of the {}'s log:", backends::is_served(result.settings) ? "server" : "worker");
}

std::string device_name(const record::Case& result) {
  const auto& info = result.model.info;
  if (!info.device) return result.settings.device;
  return fmt::format("{} ({}{})", result.settings.device, *info.device, info.driver ? ", driver " + *info.driver : "");
}

std::string spaced(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::string run_name(const record::Origin& origin) {
  const auto& time = origin.started;
  auto name = time.empty() ? "an unknown time" : time;
  if (time.size() == 20 && time.ends_with('Z')) name = fmt::format("{} {} UTC", time.substr(0, 10), time.substr(11, 5));
  return origin.commit ? fmt::format("{} (commit {})", name, origin.commit->substr(0, 7)) : name;
}

std::string marked_id(const record::Case& result) { return result.id + (result.model.generated ? " (generated)" : ""); }

std::string hardware_name(const record::Machine& machine) {
  return fmt::format("{}, {}", machine.cpu, counted(static_cast<std::size_t>(machine.cores), "core"));
}

std::string engine_name(const record::Case& result) {
  const auto& settings = result.settings;
  const auto& info = result.model.info;
  const auto backend = backends::named(settings.backend);
  auto name = settings.backend;
  if (settings.worker) {
    name = result.engine && !result.engine->name.empty() ? "worker " + result.engine->name : "your worker";
  } else if (backend.can(backends::Capability::address)) {
    name = fmt::format("server, {} API", settings.api.value_or(std::string(settings::kChatApi)));
  } else if (backend.is_native()) {
    name = info.kernels ? "native" : "native " + name;
  }
  if (info.precision) name += " " + *info.precision;
  return info.kernels ? fmt::format("{} on {}", name, *info.kernels) : name;
}

std::string backend_name(const record::Case& result) {
  const auto& settings = result.settings;
  if (!settings.worker) return settings.backend;
  return settings.model ? "worker " + *settings.worker : "own worker";
}

}  // namespace wisdom::analysis
