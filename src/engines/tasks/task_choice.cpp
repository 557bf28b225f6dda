#include "wisdom/engines/tasks/task_choice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/engines/tasks/sentence_modules.hpp"
#include "wisdom/settings/settings.hpp"

namespace wisdom::engines {
namespace {

constexpr std::string_view kTasksFile =
#include "tasks.json.inc"
    ;

/// The Python back ends read the same file, by the same rules.
const Json& tasks_file() {
  static const auto file = parse_json(kTasksFile, "tasks.json", Fault::model_files);
  return file;
}

bool task_has(const std::string& task, const char* property) {
  const auto& tasks = tasks_file().at("tasks");
  return tasks.contains(task) && tasks.at(task).value(property, false);
}

std::string architecture_of(const ConfigFile& config) {
  const auto architectures = config.get<std::vector<std::string>>("architectures", {});
  return architectures.empty() ? "" : architectures.front();
}

/// The task of the first rule that fits. Empty if there is none.
std::string task_of_head(const Settings& settings, const ConfigFile& config) {
  const auto architecture = architecture_of(config);
  if (architecture.empty()) return "embedding";
  for (const auto& rule : tasks_file().at("architectures")) {
    if (!architecture.ends_with(rule.at("ending").get<std::string>())) continue;
    if (rule.value("with_language", false) && !settings.source_lang && !settings.target_lang) continue;
    const auto types = rule.value("model_types", std::vector<std::string>());
    if (!types.empty() && std::ranges::count(types, config.get<std::string>("model_type", "")) == 0) continue;
    return rule.at("task").get<std::string>();
  }
  return "";
}

std::string find_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  const auto& asked = request.settings.task;
  auto own = task_of_head(request.settings, config);
  // The weights of one "classifier" would fit another's task, and mean something else there.
  if (asked && asked != own && task_has(*asked, "classifier") && task_has(own, "classifier")) {
    throw unsupported(config.path(), fmt::format("the head of {} is for {}", architecture_of(config), own));
  }
  if (request.settings.candidates) return "reverse-dictionary";
  if (asked) return *asked;
  if (declares_embedding(*request.paths.folder)) return "embedding";
  if (own.empty() || task_has(own, "unimplemented")) throw unknown_head(config);
  return own;
}

}  // namespace

std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  auto settings = request.settings;
  settings.task = find_task(request, config);
  check_task(settings, Fault::unsupported);
  return *settings.task;
}

bool takes_pairs(const std::string& task) { return task_has(task, "takes_pairs"); }

Error unknown_head(const ConfigFile& config) {
  return unsupported(config.path(),
                     fmt::format("the head of {} is not implemented; --task embedding would time its encoder alone",
                                 architecture_of(config)));
}

}  // namespace wisdom::engines
