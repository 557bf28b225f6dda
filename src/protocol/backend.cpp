#include "wisdom/protocol/backend.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wisdom::protocol {
namespace {

constexpr std::string_view kWorker = "worker";

/// An option that not every back end takes.
struct Restricted {
  std::string_view name;
  std::vector<std::string_view> backends;
  std::vector<std::string_view> tasks;  ///< Empty for any.
};

const std::vector<Restricted>& restricted() {
  static const std::vector<std::string_view> generators{"libtorch", "transformers", "script", "auto", kWorker};
  static const std::vector<std::string_view> fairseq{"libtorch", "script", "auto", kWorker};
  static const std::vector<Restricted> table{
      {"script", {"script"}},
      {"python", {"transformers", "openvino", "script", "auto"}},
      {"trust-remote-code", {"transformers", "openvino", "script", "auto", kWorker}},
      {"tokenizer-restore", {"transformers", "openvino", "script", "auto", kWorker}},
      {"onnx", {"onnxruntime", "openvino", kWorker}},
      {"requests", {"openvino", kWorker}},
      {"optimize", {"libtorch", "auto", kWorker}},
      {"max-new-tokens", generators, {"text-generation", "translation"}},
      {"min-new-tokens", generators, {"text-generation", "translation"}},
      {"beam", generators, {"text-generation", "translation"}},
      {"source-lang", generators, {"translation"}},
      {"target-lang", generators, {"translation"}},
      {"data", fairseq, {"translation"}},
      {"bpe-codes", fairseq, {"translation"}},
      {"sentencepiece-model", fairseq, {"translation"}},
      {"nonbreaking-prefixes", fairseq, {"translation"}},
      {"lowercase", fairseq, {"translation"}},
      {"moses-no-dash-splits", fairseq, {"translation"}},
      {"pretokenized", fairseq, {"translation"}},
  };
  return table;
}

bool is_set(const Settings& settings, std::string_view name) {
  return std::visit([&](auto field) { return settings.*field != Settings().*field; }, option_named(name).field);
}

bool takes(const Settings& settings, const Restricted& option) {
  return std::ranges::count(option.backends, backend_of(settings)) > 0;
}

void check_option(const Settings& settings, const Restricted& option) {
  if (!takes(settings, option)) {
    const auto engine = settings.worker ? "--worker" : fmt::format("--backend {}", backend_of(settings));
    throw Error(Fault::input, fmt::format("--{} means nothing to {}", option.name, engine),
                fmt::format("Leave it out, or use --backend {}.", option.backends.front()));
  }
}

}  // namespace

std::string_view backend_of(const Settings& settings) {
  if (settings.worker) return kWorker;
  const bool named = settings.given.contains("backend") || settings.backend != Settings().backend;
  if (named && settings.backend != "auto") return settings.backend;
  if (settings.script) return "script";
  if (settings.model && settings.model->ends_with(".onnx")) return "onnxruntime";
  if (settings.model && settings.model->ends_with(".xml")) return "openvino";
  return settings.backend;
}

bool runs_in_python(std::string_view backend) {
  return backend == "transformers" || backend == "openvino" || backend == "script";
}

std::string_view flag_for_python(const Settings& settings) {
  return settings.tokenizer_restore ? "tokenizer-restore" : "";
}

void check_backend(const Settings& settings) {
  const auto backend = backend_of(settings);
  if (backend == "script" && !settings.script) {
    throw Error(Fault::input, "--backend script needs a script", "Name your Python file with --script.");
  }
  if (backend == "transformers" && (!settings.input.empty() || !settings.shape.empty())) {
    throw Error(Fault::input, "--input and --shape mean nothing to --backend transformers",
                "They are for ONNX, OpenVINO and TorchScript files.");
  }
  if (settings.task == "tokenize" && (settings.requests || settings.onnx)) {
    throw Error(Fault::input, "--requests and --onnx mean nothing to --task tokenize", "Leave them out.");
  }
  for (const auto& option : restricted()) {
    if (is_set(settings, option.name)) check_option(settings, option);
  }
  check_task(settings, Fault::input);
}

void check_task(const Settings& settings, Fault fault) {
  for (const auto& option : restricted()) {
    if (!settings.task || option.tasks.empty() || !is_set(settings, option.name)) continue;
    if (std::ranges::count(option.tasks, *settings.task) > 0) continue;
    throw Error(fault, fmt::format("--{} means nothing to --task {}", option.name, *settings.task),
                fmt::format("Leave it out, or use --task {}.", fmt::join(option.tasks, " or ")));
  }
}

void share_out(std::span<Settings> cases) {
  for (const auto& option : restricted()) {
    const auto uses = [&](const Settings& settings) {
      return is_set(settings, option.name) && takes(settings, option);
    };
    if (std::ranges::none_of(cases, uses)) continue;
    for (auto& settings : cases) {
      if (!takes(settings, option)) reset(settings, option.name);
    }
  }
}

}  // namespace wisdom::protocol
