#include "wisdom/runner/resolve.hpp"

#include <map>

#include "demo.hpp"

namespace wisdom::runner {
namespace {

constexpr std::string_view kDemo = "demo";

}  // namespace

Resolved resolve(const protocol::Settings& settings, hub::Network network, const hub::Progress& progress) {
  Resolved resolved;
  if (!settings.model) return resolved;
  const auto find = [&](const std::string& name, const std::optional<std::string>& revision, hub::Parts parts) {
    const auto located =
        hub::locate({name == kDemo ? demo_folder().string() : name, revision, parts}, network, progress);
    if (parts.config) resolved.paths.folder = located.folder;
    if (parts.config) resolved.paths.config_folder = located.encoder_folder;
    if (parts.tokenizer) resolved.paths.tokenizer_folder = located.encoder_folder;
    if (parts.weights) resolved.paths.weights = located.weights;
    if (parts.weights) resolved.commit = located.commit;
    resolved.files.insert(resolved.files.end(), located.files.begin(), located.files.end());
    resolved.warnings.insert(resolved.warnings.end(), located.warnings.begin(), located.warnings.end());
    resolved.downloaded |= located.downloaded;
  };
  const bool own_config = !settings.base_model;
  find(*settings.model, settings.revision, {.config = own_config, .tokenizer = own_config && !settings.tokenizer});
  if (settings.base_model) find(*settings.base_model, {}, {.tokenizer = !settings.tokenizer, .weights = false});
  if (settings.tokenizer) find(*settings.tokenizer, {}, {.config = false, .weights = false});
  resolved.generated = settings.model == kDemo;
  return resolved;
}

Resolved fetch(const protocol::Settings& settings, const hub::Progress& progress) {
  static std::map<std::vector<std::optional<std::string>>, std::vector<std::string>> warnings_of_fetched;
  const std::vector key{settings.model, settings.revision, settings.base_model, settings.tokenizer,
                        settings.revalidate ? std::optional<std::string>("revalidated") : std::nullopt};
  const bool fetched = warnings_of_fetched.contains(key);
  const auto first_time = settings.revalidate ? hub::Network::revalidate : hub::Network::fetch_missing;
  auto resolved = resolve(settings, fetched ? hub::Network::none : first_time, progress);
  resolved.warnings = warnings_of_fetched.emplace(key, resolved.warnings).first->second;
  return resolved;
}

record::Model identify(const Resolved& resolved) {
  record::Model model{.generated = resolved.generated, .commit = resolved.commit};
  for (const auto& file : resolved.files) {
    const bool describes = file.name.ends_with(".json") || file.name.ends_with(".txt");
    model.files.push_back({.name = file.name,
                           .role = describes ? "description" : "weights",
                           .bytes = fs::file_size(file.path),
                           .identity = hub::identify(file)});
  }
  return model;
}

}  // namespace wisdom::runner
