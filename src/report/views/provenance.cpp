#include "views/provenance.hpp"

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::report {

std::vector<std::pair<std::string, std::string>> provenance(const record::Case& result) {
  std::vector<std::pair<std::string, std::string>> facts;
  if (result.started) facts.emplace_back("started", *result.started);
  if (const auto& machine = result.machine) {
    facts.emplace_back("processor", fmt::format("{}, {} usable", machine->cpu,
                                                counted(static_cast<std::size_t>(machine->cores), "core")));
    facts.emplace_back("memory", format_bytes(machine->memory_bytes));
    facts.emplace_back("system", fmt::format("{} on {}", machine->system, machine->host));
  }
  if (result.model.info.device) facts.emplace_back("GPU", *result.model.info.device);
  if (result.model.info.driver) facts.emplace_back("GPU driver", *result.model.info.driver);
  if (result.engine) facts.insert(facts.end(), result.engine->versions.begin(), result.engine->versions.end());
  for (const Json settings = result.settings; const auto& [name, value] : settings.items()) {
    const bool not_ours_to_set =
        name == "precision" || name == "device" || (name == "cache" && result.model.files.empty());
    if (not_ours_to_set && backends::is_served(result.settings)) continue;
    const auto text = name == "timeout"   ? format_duration(*result.settings.timeout)
                      : name == "idle"    ? format_duration(*result.settings.idle)
                      : value.is_string() ? value.get<std::string>()
                                          : dump_json(value);
    facts.emplace_back("--" + name, text);
  }
  if (result.model.commit) facts.emplace_back("model's commit", *result.model.commit);
  for (const auto& file : result.model.files) {
    facts.emplace_back(file.name, fmt::format("{}, {}", format_bytes(file.bytes), file.identity));
  }
  return facts;
}

}  // namespace wisdom::report
