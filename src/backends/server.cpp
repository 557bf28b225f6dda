#include "wisdom/backends/server.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "llama_cpp.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/pattern.hpp"
#include "wisdom/hub/access.hpp"

namespace wisdom::backends {
namespace {

constexpr std::size_t kMostServedFiles = 1000;

/// The server knows which of a folder's files it reads, and we don't.
std::vector<hub::File> local_files(const fs::path& model) {
  std::vector<hub::File> files;
  const auto add = [&](const fs::path& path, const fs::path& name) {
    if (std::error_code absent; fs::is_regular_file(path, absent)) files.push_back({name, fs::absolute(path)});
  };
  for (const fs::path part : graph::gguf_parts(model)) add(part, part.filename());
  if (std::error_code absent; !fs::is_directory(model, absent)) return files;
  for (fs::recursive_directory_iterator entry(model); entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else {
      add(*entry, entry->path().lexically_relative(model));
    }
    if (files.size() <= kMostServedFiles) continue;
    throw Error(Fault::input, fmt::format("cannot take {} for the server's model", model.string()),
                fmt::format("it holds more than {} files", kMostServedFiles), "Name the model's own folder.");
  }
  std::ranges::sort(files, {}, &hub::File::name);
  return files;
}

protocol::ServerPlan plan_own_server(const Settings& settings) {
  protocol::ServerPlan plan{.api = settings.api.value_or(std::string(settings::kChatApi))};
  if (!settings.serve) return plan;
  if (settings.given.contains("threads")) {
    for (const char* name : kThreadVariables) plan.environment[name] = std::to_string(*settings.threads);
  }
  // As a shell takes those before the program.
  for (auto& word : split_command("--serve", *settings.serve)) {
    const auto variable = find_pattern("^([A-Za-z_][A-Za-z0-9_]*)=(.*)$", plan.command.empty() ? word : "");
    if (variable.empty()) plan.command.push_back(std::move(word));
    if (!variable.empty()) plan.environment[variable[1]] = variable[2];
  }
  if (plan.command.empty()) throw bad_value("--serve", *settings.serve, "Name the server's program.");
  return plan;
}

}  // namespace

Resolved resolve_served(const Settings& settings, hub::Network network, const hub::Progress& progress,
                        const hub::RetryPolicy& retry_policy) {
  Resolved resolved;
  if (backend_of(settings).can(Capability::gguf)) {
    const hub::Parts parts{.format = hub::Format::gguf, .quantization = settings.quantization};
    auto located = hub::locate({*settings.model, settings.revision, parts}, network, progress, retry_policy);
    std::ignore = gguf_facts(*located.weights);
    resolved = {.paths = {.weights = located.weights},
                .files = std::move(located.files),
                .commit = located.commit,
                .downloaded = located.downloaded,
                .warnings = std::move(located.warnings)};
  } else if (settings.model && settings.serve) {
    resolved.files = local_files(*settings.model);
  }
  // It is our client's, so its files are none of the model's.
  if (settings.tokenizer) {
    const auto once = network == hub::Network::none ? network : hub::Network::fetch_missing;
    resolved.paths.tokenizer_folder =
        hub::locate({*settings.tokenizer, {}, {.config = false, .weights = false}}, once, progress, retry_policy)
            .encoder_folder;
  }
  return resolved;
}

protocol::ServerPlan plan_server(const Settings& settings, const protocol::ModelPaths& paths,
                                 const inputs::Workload& workload) {
  auto plan = paths.weights ? plan_llama_server(settings, *paths.weights, workload.has_conversations())
                            : plan_own_server(settings);
  add_variables(settings, plan.environment);
  plan.url = settings.url.value_or(fmt::format("http://127.0.0.1:{}", settings::kPort));
  plan.body = workload.body;
  if (plan.url.starts_with("https:")) plan.certificates = hub::certificate_file();
  return plan;
}

void describe_server(record::Case& result, const protocol::ModelPaths& paths, std::string_view log) {
  if (paths.weights) describe_gguf(*paths.weights, result.model.info);
  describe_llama_build(log, result);
}

}  // namespace wisdom::backends
