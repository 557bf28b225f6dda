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
  return tasks.contains(task) && tasks.at(task).value(property, Json(false)) != false;
}

bool fits(const Json& rule, const std::string& architecture, const Settings& settings, const ConfigFile& config) {
  const auto any_of = [&](const char* list, const auto& holds) {
    return !rule.contains(list) || std::ranges::any_of(rule.at(list).get<std::vector<std::string>>(), holds);
  };
  const auto has = [&](const std::string& key) { return !config.get(key, Json()).is_null(); };
  return any_of("endings", [&](const auto& ending) { return architecture.ends_with(ending); }) &&
         any_of("model_types", [&](const auto& type) { return config.get("model_type", Json()) == type; }) &&
         any_of("keys", has) && !has(rule.value("lacks", "")) &&
         (!rule.contains("zero") || config.get(rule.value("zero", ""), Json()) == 0) &&
         (!rule.value("with_language", false) || settings.source_lang || settings.target_lang);
}

/// The task of the first rule that fits. Empty if there is none.
std::string task_of_head(const Settings& settings, const ConfigFile& config) {
  const auto architecture = architecture_of(config);
  for (const auto& rule : tasks_file().at("architectures")) {
    if (fits(rule, architecture, settings, config)) return rule.at("task").get<std::string>();
  }
  return architecture.empty() ? "embedding" : "";
}

std::string find_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  const auto& asked = request.settings.task;
  auto own = task_of_head(request.settings, config);
  // The weights of one "classifier" would fit another's task, and mean something else there.
  if (asked && asked != own && task_has(*asked, "classifier") && task_has(own, "classifier")) {
    throw Error(Fault::unsuited, fmt::format("cannot run {} as {}", config.path().string(), *asked),
                fmt::format("the head of {} is for {}", architecture_of(config), own), "Leave out --task.");
  }
  if (asked) return *asked;
  if (request.settings.candidates)
    return own == "classification" ? std::string(settings::kZeroShotTask) : "reverse-dictionary";
  if (const auto kind = sentence_model_kind(*request.paths.folder))
    return kind == kCrossEncoder ? "classification" : "embedding";
  if (task_has(own, "python_class")) return own;
  if (own.empty()) {
    throw unsupported(config.path(), fmt::format("the head of {} is not implemented", architecture_of(config)),
                      "--task embedding would time its encoder alone, and --script any code of yours.");
  }
  throw Error(Fault::unsuited, fmt::format("wisdom-bench has no task for {}", own),
              fmt::format("that is what {} is for", architecture_of(config)),
              "Time it with --script: configs/any_pipeline.py is one to start from.");
}

}  // namespace

std::string architecture_of(const ConfigFile& config) {
  const auto architectures = config.get<std::vector<std::string>>("architectures", {});
  return architectures.empty() ? "" : architectures.front();
}

std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  auto settings = request.settings;
  settings.task = find_task(request, config);
  check_task(settings, Fault::unsuited);
  if (has_pairs(settings) && !takes_pairs(*settings.task))
    throw Error(Fault::unsuited, fmt::format("--task {} takes no pairs", *settings.task),
                "Give single texts, or use a cross-encoder.");
  return *settings.task;
}

bool takes_pairs(const std::string& task) { return task_has(task, "takes_pairs"); }

bool is_python_only(const std::string& task) { return task_has(task, "pipeline"); }

bool leaves_out_head(const protocol::LoadRequest& request, const ConfigFile& config) {
  const auto& asked = request.settings.task;
  const auto own = task_of_head(request.settings, config);
  return asked && asked != own && own != "embedding" && asked != "reverse-dictionary" &&
         !sentence_model_kind(*request.paths.folder);
}

}  // namespace wisdom::engines
