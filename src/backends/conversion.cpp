#include "wisdom/backends/conversion.hpp"

#include <array>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/resolve.hpp"

namespace wisdom::backends {
namespace {

/// An older `CrossEncoder` left only a key in the config.
bool is_saved_by(const Backend& library, const Settings& settings, const protocol::ModelPaths& paths) {
  if (library.marker.empty()) return true;
  const bool other_task = settings.task && settings.task != "embedding" && settings.task != "classification";
  if (other_task || settings.base_model || settings.tokenizer || settings.candidates) return false;
  if (fs::exists(fs::path(*paths.folder) / library.marker)) return true;
  const auto config = fs::path(paths.config_folder.value_or(*paths.folder)) / "config.json";
  const auto text = fs::exists(config) ? read_file(config, Fault::model_files) : "";
  return text.find("\"sbert_ce_") != std::string::npos || text.find("\"sentence_transformers\"") != std::string::npos;
}

}  // namespace

std::optional<std::string> why_not_converted(const record::Case& result) {
  constexpr auto kTasks =
      std::to_array<std::string_view>({"embedding", "classification", "token-classification", "image-classification"});
  const auto& settings = result.settings;
  const auto backend = backend_of(settings);
  if (backend.is_served()) return "a server runs the model";
  if (backend.runs_own_code()) return "your own code runs the model";
  const auto& info = result.model.info;
  if (!backend.reads(kWeights) || info.architecture == "torchscript") return "the model is a graph already";
  if (std::ranges::count(kTasks, info.task.value_or("")) == 0)
    return "the task " + info.task.value_or("of this model") + " has no conversion for another runtime";
  if (settings.device != "cpu") return "conversions are for the CPU";
  if (settings.length) return "a converted model takes no --length";
  return std::nullopt;
}

bool is_savable_generator(const record::Case& result) {
  const auto& settings = result.settings;
  const auto backend = backend_of(settings);
  return backend.runs_in_python() && backend.reads(kWeights) && result.model.info.task == "text-generation" &&
         settings.device == "cpu" && !settings.length && !settings.trust_remote_code;
}

bool overrode_stored_precision(const record::Case& result) {
  const auto backend = backend_of(result.settings);
  if (!backend.runs_in_python() || !backend.reads(kWeights) || result.settings.given.contains("precision"))
    return false;
  const auto& info = result.model.info;
  const auto version = result.engine->versions.find("transformers");
  // Before version 5, it loads every model in fp32.
  return version != result.engine->versions.end() && !version->second.starts_with("4.") && info.stored_precision &&
         info.stored_precision != info.precision;
}

Settings with_own_library(Settings settings, const hub::Progress& progress) try {
  if (!is_open(settings)) return settings;
  auto libraries = candidates(settings);
  std::erase_if(libraries, [](const Backend& backend) { return !backend.runs_in_python(); });
  std::ranges::stable_sort(libraries, {}, [](const Backend& backend) { return backend.marker.empty(); });
  for (const auto& library : libraries) {
    auto chosen = settings;
    assign_checked(chosen, "backend", library.name);
    const auto paths = fetch(chosen, progress).paths;
    if (!paths.graph_format && !paths.data_folder && is_saved_by(library, settings, paths)) return chosen;
  }
  return settings;
} catch (const Error&) {
  return settings;  // It may have only a graph. Any other fault is for its case to report.
}

}  // namespace wisdom::backends
