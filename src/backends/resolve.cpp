#include "wisdom/backends/resolve.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include "demo.hpp"
#include "fairseq_files.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/server.hpp"
#include "wisdom/graph/format.hpp"
#include "wisdom/graph/gguf.hpp"
#include "wisdom/inputs/tensors.hpp"

namespace wisdom::backends {
namespace {

constexpr std::string_view kDemo = "demo";

/// Finds one part after another, each in the model that provides it.
class Search {
 public:
  Search(const Settings& settings, hub::Network network, const hub::Progress& progress,
         const hub::RetryPolicy& retry_policy)
      : settings_(settings),
        backend_(backend_of(settings)),
        network_(network),
        progress_(progress),
        retry_policy_(retry_policy) {}

  Resolved run() && {
    const bool tensors = inputs::takes_tensors(settings_);
    if (settings_.model) find_model(*settings_.model, tensors);
    if (settings_.tokenizer) {
      find(*settings_.tokenizer, {}, {.config = false, .weights = false});
      add_tokenizer_file(*settings_.tokenizer);
    }
    return std::move(resolved_);
  }

 private:
  void find_model(const std::string& model, bool tensors) {
    const bool weights = settings_.task != "tokenize";
    const bool borrows_graph = settings_.onnx && backend_.can(Capability::borrowed_graph);
    const bool is_graph = !graph::format_of(model).empty();
    const auto beside = is_graph ? graph::tokenizer_beside(model) : std::nullopt;
    const auto described_by = settings_.base_model ? settings_.base_model : std::optional<std::string>(beside);
    const bool own_config = !tensors && !described_by;
    // A graph needs no config, and a script knows its own files.
    const bool required = weights && !is_graph && !backend_.can(Capability::script);
    const bool own_tokenizer = own_config && !settings_.tokenizer;
    if (weights) check_readable(borrows_graph ? *settings_.onnx : model, tensors);

    resolved_.generated = model == kDemo;
    const auto own = find(
        model, settings_.revision,
        {.config = own_config, .tokenizer = own_tokenizer, .weights = weights && !borrows_graph, .required = required});
    resolved_.commit = own.commit;
    for (const auto& head : backend_.runs_own_code() ? hub::Names() : own.heads) {
      resolved_.notes.push_back(
          fmt::format("The head that {} belongs to is left out, as sentence-transformers leaves it. "
                      "A --script can run the library that made it.",
                      head));
    }
    if (own.has_adapter) check_adapter(own);
    if (own.has_adapter && !own.weights && !backend_.runs_own_code()) return find_adapters_base(own);
    if (!weights && own_tokenizer && model.ends_with(".json")) add_tokenizer_file(model);
    if (weights && borrows_graph)
      find(*settings_.onnx, {}, {.config = false, .tokenizer = false, .format = hub::Format::onnx});
    if (described_by && !tensors) {
      find(*described_by, {}, {.tokenizer = !settings_.tokenizer, .weights = false, .required = required});
    }
  }

  void check_adapter(const hub::Located& own) {
    resolved_.paths.adapter_folder = own.encoder_folder;
    if (backend_.can(Capability::adapters)) return;
    throw Error(Fault::unsupported, fmt::format("--backend {} cannot run {}", backend_.name, *settings_.model),
                "its adapter_config.json adds an adapter to the weights, which only peft loads",
                "Leave out --backend, or merge the adapter into the weights.");
  }

  /// For an adapter that comes without weights.
  void find_adapters_base(const hub::Located& own) {
    const auto base = settings_.base_model ? settings_.base_model : own.adapter_base;
    const auto what = fmt::format("cannot find the weights for the adapter {}", *settings_.model);
    constexpr std::string_view kAdvice = "Name the model that it was trained on with --base-model.";
    if (!base) throw Error(Fault::model_files, what, "its adapter_config.json names none", kAdvice);
    const auto is_tokenizer = [](const hub::File& file) { return file.path.filename() == "tokenizer_config.json"; };
    try {
      find(*base, {}, {.tokenizer = !settings_.tokenizer && std::ranges::none_of(own.files, is_tokenizer)});
    } catch (const Error& error) {
      if (settings_.base_model) throw;
      throw Error(error.fault(), what, fmt::format("it names {}: {}", *base, cause_of(error.what())), kAdvice);
    }
    if (!settings_.base_model) resolved_.paths.folder = own.folder;
  }

  /// Throws unless the back end can run the weights that `name` stands for.
  void check_readable(const std::string& name, bool tensors) const {
    if (backend_.runs_own_code()) return;
    if (name.ends_with(graph::kGgufExtension)) {
      throw Error(Fault::unsupported, fmt::format("--backend {} cannot run {}", backend_.name, name),
                  "it is a GGUF file", "Leave out --backend.");
    }
    const auto format = graph::format_of(name);
    const bool reads = backend_.reads(format);
    std::error_code ignored;
    if (tensors && format.empty() && reads) {
      throw Error(Fault::input, fmt::format("cannot use --input or --shape with {}", name),
                  fs::exists(name, ignored) ? "it is no TorchScript, ONNX or IR file" : "there is no such file",
                  "Name such a file, or for a model with an ONNX file add --backend onnxruntime.");
    }
    if (reads || !fs::is_regular_file(name, ignored)) return;
    throw Error(Fault::unsupported, fmt::format("--backend {} cannot run {}", backend_.name, name),
                format.empty() ? "it is no ONNX file" : fmt::format("its format is {}", format),
                fmt::format("Use --backend {}.", first_that_reads(format).name));
  }

  hub::Located find(const std::string& name, const std::optional<std::string>& revision, hub::Parts parts) {
    if (backend_.files != hub::Format::torch) parts.format = backend_.files;
    parts.precision = settings_.precision;
    parts.for_python = backend_.runs_in_python();
    parts.code = parts.for_python && settings_.trust_remote_code;
    auto located = hub::locate({name == kDemo ? demo_folder().string() : name, revision, parts}, network_, progress_,
                               retry_policy_);
    auto& paths = resolved_.paths;
    if (parts.config || !paths.folder) paths.folder = located.folder;
    if (parts.config) paths.config_folder = located.encoder_folder;
    if (parts.tokenizer) paths.tokenizer_folder = located.encoder_folder;
    if (located.weights) {
      paths.weights = located.weights;
      if (const auto format = graph::format_of(*located.weights); !format.empty()) paths.graph_format = format;
      if (paths.graph_format == graph::kTorchScript && graph::format_of(name).empty()) {
        throw Error(Fault::unsupported, fmt::format("cannot use {} as weights", located.weights->string()),
                    "it is a TorchScript program", "If you trust it, name that very file with --model.");
      }
    }
    keep(located);
    for (const auto& [repository, names] : located.other_code) {
      const hub::Parts code{.config = false, .tokenizer = false, .weights = false, .code = true, .code_files = names};
      auto other = hub::locate({repository, {}, code}, network_, progress_, retry_policy_);
      for (auto& file : other.files) file.name = fmt::format("{}--{}", repository, file.name);
      keep(other);
    }
    return located;
  }

  void keep(const hub::Located& located) {
    resolved_.files.insert(resolved_.files.end(), located.files.begin(), located.files.end());
    resolved_.warnings.insert(resolved_.warnings.end(), located.warnings.begin(), located.warnings.end());
    resolved_.downloaded |= located.downloaded;
  }

  void add_tokenizer_file(const fs::path& named) {
    if (std::error_code ignored; !fs::is_regular_file(named, ignored)) return;
    const auto path = *resolved_.paths.tokenizer_folder / named.filename();
    resolved_.paths.tokenizer_file = path;
    if (std::ranges::count(resolved_.files, path, &hub::File::path) == 0) {
      resolved_.files.push_back({.name = named.filename(), .path = path});
    }
  }

  const Settings& settings_;
  Backend backend_;
  hub::Network network_;
  const hub::Progress& progress_;
  const hub::RetryPolicy& retry_policy_;
  Resolved resolved_;
};

/// Whether a file is of the config or the tokenizer, as opposed to the weights.
bool describes(const fs::path& name) {
  constexpr std::array kExtensions{".json", ".txt", ".model", ".spm", ".codes", ".py", ".jinja"};
  return std::ranges::count(kExtensions, name.extension().string()) > 0;
}

}  // namespace

Resolved resolve(const Settings& settings, hub::Network network, const hub::Progress& progress,
                 const hub::RetryPolicy& retry_policy) {
  if (is_served(settings)) return resolve_served(settings, network, progress, retry_policy);
  if (auto fairseq = resolve_fairseq(settings)) return std::move(*fairseq);
  return Search(settings, network, progress, retry_policy).run();
}

Resolved fetch(const Settings& settings, const hub::Progress& progress) {
  static std::map<settings::SettingTexts, std::vector<std::string>> warnings_of_fetched;
  auto key = workload_of(settings);
  std::erase_if(key,
                [](const auto& one) { return !settings::option_named(one.first).has(settings::Trait::chooses_files); });
  key["backend"] = backend_of(settings).name;
  key["tensors"] = inputs::takes_tensors(settings) ? "true" : "false";
  const bool fetched = warnings_of_fetched.contains(key);
  const auto first_time = settings.revalidate ? hub::Network::revalidate : hub::Network::fetch_missing;
  auto resolved = resolve(settings, fetched ? hub::Network::none : first_time, progress);
  resolved.warnings = warnings_of_fetched.emplace(key, resolved.warnings).first->second;
  return resolved;
}

record::Model identify(const Resolved& resolved) {
  record::Model model{.generated = resolved.generated, .commit = resolved.commit, .reading = record::kReading};
  for (const auto& file : resolved.files) {
    // A fairseq model's codes may have any name.
    const bool weights = resolved.paths.data_folder ? file.path == *resolved.paths.weights : !describes(file.name);
    model.files.push_back({.name = file.name,
                           .role = weights ? "weights" : "description",
                           .bytes = fs::file_size(file.path),
                           .identity = hub::identify(file)});
  }
  return model;
}

}  // namespace wisdom::backends
